core_sources += files('burst.c', 'curve.c', 'destinations.c', 'instructions.c', 'ladder.c', 'load.c', 'lookup.c',
                      'loss.c', 'max.c', 'measure.c', 'throughput.c', 'timings.c', 'trial.c',
                      'verdict.c')
