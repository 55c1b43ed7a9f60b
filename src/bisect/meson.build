core_sources += files('build.c', 'child.c', 'git.c', 'scratch.c')
configure_file(input: 'dut.config', output: 'dut.config', copy: true)
