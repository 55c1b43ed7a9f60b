core_sources += files(
  'cell.c',
  'dut_counters.c',
  'lab_file.c',
  'reading.c',
  'tester_report.c',
  'table.c',
  'trace.c',
)
