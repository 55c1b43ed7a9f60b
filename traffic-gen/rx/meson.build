gen_sources += files(
  'account.c',
  'receive.c',
  'sample.c',
)
frames_sources += files(
  'probes.c',
  'seq_window.c',
)
