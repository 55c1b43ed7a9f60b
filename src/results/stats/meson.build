core_sources += files(
  'change.c',
  'comparison.c',
  'differences.c',
  'estimate.c',
  'growth.c',
  'metric.c',
  'pairing.c',
  'units.c',
)
