unit_tests += files('test_blame.c', 'test_decisions.c', 'test_schedule.c', 'test_measures.c')
