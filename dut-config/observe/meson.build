dut_sources += files(
  'counters.c',
  'cpu_clock.c',
  'cpu_events.c',
  'describe.c',
  'inject.c',
  'noise.c',
  'perf_events.c',
  'profile.c',
  'symbols.c',
  'tables.c',
  'watch.c',
)
