core_sources += files(
  'campaign.c',
  'estimate.c',
  'faults.c',
  'folder.c',
  'footnotes.c',
  'grid.c',
  'histogram.c',
  'labels.c',
  'metric.c',
  'overview.c',
  'resume.c',
  'show.c',
  'store.c',
  'units.c',
)
core_dependencies += [dependency('gsl')]
