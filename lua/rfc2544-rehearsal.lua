-- The cells of rfc2544 in a few minutes. Its report names what was shortened.
local directions = { "one-way", "both" }
return {
  title = "RFC 2544 rehearsal: the same tests with short trials",
  size = { 64, 128, 256, 512, 1024, 1280, 1518 },
  shortcuts = "off",
  duration = "200ms",
  { measure = "throughput", direction = directions, repeats = 1,
    duration_sum = "1ms", loss_goal = 0, exceed_ratio = 0 },
  { measure = "curve", direction = directions, repeats = 1 },
  { measure = "burst", repeats = 3 },
}
