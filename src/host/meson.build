core_sources += files(
  'cache.c',
  'child.c',
  'command.c',
  'capture.c',
  'launcher.c',
  'output.c',
  'progress.c',
  'put_off.c',
  'ram.c',
  'scratch.c',
  'shipped.c',
  'speed.c',
)
