gen_sources = files(
  'main.c',
  'open.c',
  'reading.c',
  'report.c',
  'trial.c',
)
# The part that needs no DPDK, which the unit tests link too.
frames_sources = []
subdir('port')
subdir('tx')
subdir('rx')

frames_library = static_library('frames', frames_sources,
  dependencies: [common, jansson.partial_dependency(compile_args: true)])
frames = declare_dependency(link_with: frames_library, include_directories: '.')

fwdlab_gen = executable('fwdlab-gen', gen_sources,
  dependencies: [common, frames, jansson, threads, libm, dependency('libpcap'),
                 dependency('libbpf'), dependency('numa'),
                 dependency('libnl-route-3.0', include_type: 'system'),
                 dependency('libdpdk', version: '>=22.11', include_type: 'system')],
  install: true, install_dir: home / 'traffic-gen')
