-- Valid frames go to on-link hosts that the router has yet to resolve, and the flood to ones that
-- never answer.
local neighbors = "net.ipv4.neigh."

return {
  title = "A scan of the egress link against the neighbor table: sizes and timers",
  kernel = "debian:bookworm",
  measure = "flood",
  dst = "on-link",
  rate = 100,
  duration = "2s",
  flood = { src = "valid", dst = "neighbors", rate = "2k" },
  { sysctl = { [neighbors .. "default.gc_thresh3"] = { 1024, 2048, 8192 } } },
  { sysctl = { [neighbors .. "out.mcast_solicit"] = 1, [neighbors .. "out.retrans_time_ms"] = 100 } },
}
