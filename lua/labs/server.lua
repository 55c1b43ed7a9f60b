-- This machine as the tester, with two cables to a Linux server that fwdlab sets up over SSH.
--   fwdlab run table-size lab=server.lua
return {
  tester = {
    -- The first port is cabled to the DUT's ingress, the second to its egress. A PCI address is
    -- driven by DPDK, and an interface's name through AF_XDP.
    ports = { "0000:01:00.0", "0000:01:00.1" },
    cores = "2-5",
    -- loop = { "0000:02:00.0", "0000:02:00.1" }, -- spare ports cabled to each other, to time the tester
    -- ssh = "root@tester", program = "/opt/fwdlab/traffic-gen/fwdlab-gen", -- a remote tester
  },
  dut = {
    ssh = "root@router", -- as your own ssh knows it; add sudo = true for another user
    ports = { "enp1s0f0", "enp1s0f1" }, -- ingress and egress
    cores = "2-9",
    -- reboot = true, -- allows kernel=, mitigations= and cmdline=, by kexec
    -- power_cycle = { "ipmitool", "-H", "router-bmc", "-U", "admin", "-f", "bmc.secret", "power", "cycle" },
  },
  -- isolated = true, -- no frame can leave these cables, so addresses=real is allowed

  -- Any key is a default, which a scenario and the command line override.
  duration = "10s",
}
