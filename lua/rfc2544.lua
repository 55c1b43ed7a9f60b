-- Hours long. Try the lab and the report with rfc2544-rehearsal first.
local directions = { "one-way", "both" }
return {
  title = "RFC 2544: throughput, latency, frame loss and back-to-back frames",
  size = { 64, 128, 256, 512, 1024, 1280, 1518 },
  shortcuts = "off",
  -- One 60 s trial decides a load, and it may lose nothing.
  { measure = "throughput", direction = directions, duration = "60s", repeats = 1,
    duration_sum = "1ms", loss_goal = 0, exceed_ratio = 0 },
  { measure = "curve", direction = directions, duration = "60s", repeats = 1 },
  { measure = "burst", duration = "2s", repeats = 50 },
}
