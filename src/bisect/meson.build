core_sources += files('bisection.c', 'conclusion.c', 'history.c', 'journal.c', 'placing.c',
                      'probe.c', 'step.c')
