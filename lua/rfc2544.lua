-- Hours long with the standard's durations; add duration=1s for a rehearsal.
return {
  title = "RFC 2544: throughput, latency, frame loss and back-to-back frames",
  size = { 64, 128, 256, 512, 1024, 1280, 1518 },
  shortcuts = "off",
  -- One 60 s trial decides a load, and it may lose nothing.
  { measure = "throughput", duration = "60s", duration_sum = "1ms", loss_goal = 0, exceed_ratio = 0, repeats = 1 },
  { measure = "curve", duration = "60s", repeats = 1 },
  { measure = "burst", duration = "2s", repeats = 50 },
}
