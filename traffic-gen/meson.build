gen_sources = files(
  'open.c',
  'reading.c',
  'report.c',
  'timestamps.c',
  'trial.c',
)
# The part that needs no DPDK, which the unit tests link too.
frames_sources = []
subdir('port')
subdir('tx')
subdir('rx')

frames_library = static_library('frames', frames_sources, c_args: vector_args,
  dependencies: [common, jansson.partial_dependency(compile_args: true)])
frames = declare_dependency(link_with: frames_library, include_directories: '.')

gen_dependencies = [common, frames, jansson, threads, libm, dependency('libpcap'),
                    dependency('libbpf'), dependency('numa'),
                    dependency('libnl-route-3.0', include_type: 'system'),
                    dependency('libdpdk', version: '>=22.11', include_type: 'system')]
fwdlab_gen = executable('fwdlab-gen', 'main.c', gen_sources, dependencies: gen_dependencies,
  install: true, install_dir: home / 'traffic-gen')
# For the tests and benchmarks that drive its parts.
gen_objects = fwdlab_gen.extract_objects(gen_sources)
