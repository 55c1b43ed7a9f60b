dut_sources += files(
  'borrowed_ports.c',
  'ethtool.c',
  'guest_ports.c',
  'links.c',
  'namespace.c',
  'napi.c',
  'netlink.c',
  'queues.c',
  'sysctl.c',
  'tasks.c',
)
