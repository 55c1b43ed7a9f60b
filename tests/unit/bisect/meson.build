unit_tests += files('test_bisect_classify.c')
