core_sources += files(
  'export.c',
  'faults.c',
  'footnotes.c',
  'grid.c',
  'histogram.c',
  'labels.c',
  'overview.c',
  'show.c',
  'summary.c',
  'verdicts.c',
  'verdicts_json.c',
)
