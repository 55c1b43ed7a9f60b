-- A DUT whose NIC forwards in hardware, and whose driver keeps its ports in the first namespace.
--   fwdlab run offload lab=switchdev.lua
local function eswitch(mode)
  return { "devlink", "dev", "eswitch", "set", "pci/0000:03:00.0", "mode", mode }
end

return {
  tester = { ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-9" },
  dut = {
    ssh = "admin@router",
    sudo = true,
    ports = { "enp3s0f0np0", "enp3s0f1np1" },
    namespace = false,
    setup = { eswitch("switchdev") }, -- run on the DUT before each fresh router
    teardown = { eswitch("legacy") }, -- and after it, also when the connection is lost
  },
}
