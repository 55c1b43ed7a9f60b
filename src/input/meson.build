core_sources += files('copy.c', 'gunzip.c', 'large.c', 'map_file.c', 'note.c', 'once.c', 'source.c', 'spool.c', 'unpack.c')
core_dependencies += [dependency('libarchive'), dependency('zlib')]
