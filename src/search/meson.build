core_sources += files(
  'bracket.c',
  'burst.c',
  'ceiling.c',
  'classify.c',
  'curve.c',
  'search.c',
  'timing.c',
)
