# What all three programs link, and what only the agents do.
common_sources = []
agent_sources = []
subdir('common')
subdir('packet')
common_library = static_library('common', common_sources + agent_sources,
  # Fused multiply-adds round differently, and a seed must give the same addresses on every CPU.
  c_args: ['-ffp-contract=off', vector_args],
  dependencies: [jansson.partial_dependency(compile_args: true),
                 dependency('libnl-route-3.0', include_type: 'system')
                   .partial_dependency(compile_args: true)])
common = declare_dependency(link_with: common_library, include_directories: '.')

subdir('launcher')
subdir('plugin')

# Each folder adds its files and libraries.
core_sources = []
core_dependencies = [common, jansson, threads, libm]
subdir('bisect')
subdir('campaign')
subdir('doctor')
subdir('host')
subdir('input')
subdir('kernel')
subdir('lab')
subdir('live')
subdir('measure')
subdir('model')
subdir('plan')
subdir('replay')
subdir('report')
subdir('routes')
subdir('ruleset')
subdir('results')
subdir('search')

core_library = static_library('core', core_sources, dependencies: core_dependencies)
core = declare_dependency(link_with: core_library, dependencies: core_dependencies)

fwdlab = executable('fwdlab', files(
    'cli/bisect.c',
    'cli/compare.c',
    'cli/doctor.c',
    'cli/folder.c',
    'cli/list.c',
    'cli/live.c',
    'cli/main.c',
    'cli/options.c',
    'cli/privilege.c',
    'cli/report.c',
    'cli/routes.c',
    'cli/run.c',
    'cli/show.c',
    'cli/trend.c',
  ),
  dependencies: [core, dependency('popt')], link_depends: fwdlab_launcher,
  install: true, install_dir: home / 'src')
