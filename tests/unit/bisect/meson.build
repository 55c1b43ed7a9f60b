unit_tests += files('test_bisect_placing.c', 'test_bisect_child.c')
