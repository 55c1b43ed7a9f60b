-- No DUT: the tester's two ports are cabled to each other. This shows the tester's highest rate and
-- its own latency, which another lab file can then state as tester.latency.
--   fwdlab run lab=looped.lua rate=10k
return {
  tester = { ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-5" },
}
