common_sources = files(
  'addresses.c', 'channel.c', 'cpu.c', 'fail.c', 'file.c', 'interface.c', 'json.c', 'mac.c',
  'machine.c', 'memory.c', 'prefix.c', 'process.c', 'sampler.c', 'serve.c', 'shape.c', 'space.c',
  'stop.c', 'sysctl.c', 'text.c')
# Only the agents use these.
agent_sources = files('guard.c', 'stamp.c', 'stamper.c', 'template.c')

common_library = static_library('common', common_sources + agent_sources,
  implicit_include_directories: false,
  dependencies: [jansson.partial_dependency(compile_args: true),
                 dependency('libnl-route-3.0', include_type: 'system')
                   .partial_dependency(compile_args: true)])
