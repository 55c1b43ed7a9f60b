common_sources += files(
  'channel.c',
  'cpu.c',
  'cpu_times.c',
  'fail.c',
  'file.c',
  'interface.c',
  'histogram.c',
  'json.c',
  'mac.c',
  'machine.c',
  'memory.c',
  'process.c',
  'serve.c',
  'stop.c',
  'sysctl.c',
  'text.c',
)
agent_sources += files('ethtool.c', 'nic_use.c', 'journal.c', 'link_snapshot.c')
