core_sources += files(
  'cache.c',
  'cascade.c',
  'depth.c',
  'file.c',
  'input.c',
  'lines.c',
  'misses.c',
  'sorted.c',
  'synthetic.c',
  'table.c',
)
core_dependencies += [dependency('libarchive')]
