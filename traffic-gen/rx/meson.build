gen_sources += files(
  'account.c',
  'receive.c',
  'sample.c',
)
frames_sources += files(
  'seq_window.c',
)
