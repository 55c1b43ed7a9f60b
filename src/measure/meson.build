core_sources += files('burst.c', 'churn.c', 'curve.c', 'destinations.c', 'instructions.c', 'evidence.c', 'flood.c', 'flood_verdict.c', 'health.c', 'metrics.c', 'profile.c', 'ladder.c', 'load.c', 'lookup.c',
                      'loss.c', 'max.c', 'measure.c', 'throughput.c', 'timings.c', 'trial.c',
                      'verdict.c')
