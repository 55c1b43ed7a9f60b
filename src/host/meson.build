core_sources += files(
  'cache.c',
  'child.c',
  'command.c',
  'progress.c',
  'scratch.c',
  'shipped.c',
)
