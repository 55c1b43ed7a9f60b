-- A router that fwdlab does not set up: FreeBSD, a switch or an appliance.
--   fwdlab routes view4:10k addresses=real --list    the routes to load, by way of 198.19.0.2
--   fwdlab run lab=appliance.lua routes=view4:10k measure=throughput
return {
  tester = {
    ports = { "0000:01:00.0", "0000:01:00.1" },
    ipv4 = { "198.18.0.2", "198.19.0.2" }, -- on the DUT's ingress and egress link
  },
  dut = {
    managed = false,
    ipv4 = { "198.18.0.1", "198.19.0.1" },
    -- macs = { "02:00:00:00:00:01", "02:00:00:00:00:02" }, -- where it answers no ARP or ND

    -- Commands get the table's prefixes on standard input. They run here, or with ssh, on the DUT.
    -- setup = { { "./load-routes" } },
    -- teardown = { { "./remove-routes" } },
  },
  isolated = true,
  addresses = "real", -- a table in hardware may store a folded, longer prefix differently
}
