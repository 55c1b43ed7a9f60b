executable('search-bench', files('search.c'), dependencies: core)
executable('receive-bench', files('receive.c'), objects: gen_objects,
  dependencies: [gen_dependencies, dependency('gsl')], include_directories: '../unit/gen')
shared_module('reading-port', files('reading_port.c'), name_prefix: '',
  dependencies: dependency('libdpdk', include_type: 'system')
                  .partial_dependency(compile_args: true))
