core_sources += files(
  'cell.c',
  'lab_file.c',
  'table.c',
)
