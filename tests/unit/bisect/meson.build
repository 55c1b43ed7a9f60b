unit_tests += files('test_bisect_placing.c')
