core_sources += files('bisection.c', 'build.c', 'child.c', 'conclusion.c', 'git.c', 'history.c',
  'journal.c', 'placing.c', 'probe.c', 'scratch.c', 'step.c')
import('fs').copyfile('dut.config')
