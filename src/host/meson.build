core_sources += files('cache.c', 'child.c', 'progress.c', 'scratch.c', 'shipped.c')
