core_sources += files(
  'catalog.c',
  'change.c',
  'comparison.c',
  'differences.c',
  'estimate.c',
  'growth.c',
  'metric.c',
  'pairing.c',
  'units.c',
)
