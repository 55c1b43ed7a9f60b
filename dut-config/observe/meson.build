dut_sources += files(
  'counters.c',
  'cpu_clock.c',
  'describe.c',
  'inject.c',
  'noise.c',
  'profile.c',
  'symbols.c',
  'tables.c',
  'watch.c',
)
