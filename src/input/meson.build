core_sources += files('gunzip.c', 'unpack.c')
core_dependencies += [dependency('libarchive'), dependency('zlib')]
