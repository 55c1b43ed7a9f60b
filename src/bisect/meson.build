core_sources += files('bisection.c', 'build.c', 'child.c', 'conclusion.c', 'git.c', 'history.c',
  'journal.c', 'placing.c', 'probe.c', 'scratch.c', 'step.c')
configure_file(input: 'dut.config', output: 'dut.config', copy: true)
