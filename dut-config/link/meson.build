dut_sources += files(
  'cabled_ports.c',
  'ethtool.c',
  'guest_ports.c',
  'links.c',
  'modprobe.c',
  'namespace.c',
  'napi.c',
  'netlink.c',
  'queues.c',
  'sysctl_scope.c',
  'sysctls.c',
  'tasks.c',
)
