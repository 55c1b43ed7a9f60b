-- A DUT whose ConnectX forwards tc rules in hardware, from one of its two ports to the other.
--   fwdlab run lab=hairpin.lua flows=1k forward={stack,tc,tc-hw}
-- mlx5 does that as a hairpin, in legacy mode. In switchdev mode it refuses a rule that leads from
-- one uplink to another.
local function legacy(device)
  return { "devlink", "dev", "eswitch", "set", device, "mode", "legacy" }
end

return {
  tester = { ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-9" },
  dut = {
    ssh = "root@router",
    ports = { "enp3s0f0np0", "enp3s0f1np1" },
    setup = { legacy("pci/0000:03:00.0"), legacy("pci/0000:03:00.1") }, -- before each fresh router
  },
  ["ethtool.feature.hw-tc-offload"] = "on",
}
