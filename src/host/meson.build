core_sources += files(
  'cache.c',
  'child.c',
  'command.c',
  'capture.c',
  'launcher.c',
  'progress.c',
  'scratch.c',
  'shipped.c',
)
