core_sources += files('bisection.c', 'checkpoint.c', 'classify.c', 'conclusion.c', 'history.c',
                      'probe.c', 'step.c')
