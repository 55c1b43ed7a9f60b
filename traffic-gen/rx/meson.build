gen_sources += files(
  'receive.c',
  'sample.c',
)
frames_sources += files(
  'histogram.c',
  'seq_window.c',
)
