dut_sources += files(
  'guest_ports.c',
  'links.c',
  'modprobe.c',
  'namespace.c',
  'napi.c',
  'netlink.c',
  'ports.c',
  'qdisc.c',
  'queues.c',
  'sysctl_scope.c',
  'sysctls.c',
  'tasks.c',
)
