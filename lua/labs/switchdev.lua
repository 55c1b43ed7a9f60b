-- A DUT whose switch chip forwards by the kernel's routes, such as a Spectrum under mlxsw. Its
-- driver keeps its ports in the first namespace. A record's dut.offloads counts the routes in it.
--   fwdlab run table-size lab=switchdev.lua
return {
  tester = { ports = { "0000:01:00.0", "0000:01:00.1" }, cores = "2-9" },
  dut = {
    ssh = "admin@switch",
    sudo = true,
    ports = { "swp1", "swp2" },
    namespace = false,
  },
}
