unit_tests += files('test_change.c', 'test_drift.c', 'test_estimate.c', 'test_paired.c', 'test_parse.c',
                    'test_steps.c', 'test_store.c')
