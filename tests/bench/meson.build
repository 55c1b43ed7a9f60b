executable('search-bench', files('search.c'), dependencies: core)
executable('receive-bench', files('receive.c'), objects: gen_objects,
  dependencies: [gen_dependencies, dependency('gsl')], include_directories: '../unit/gen')
