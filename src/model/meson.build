core_sources += files(
  'cell.c',
)
