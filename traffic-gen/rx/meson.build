gen_sources += files(
  'receive.c',
  'sample.c',
)
frames_sources += files(
  'seq_window.c',
)
