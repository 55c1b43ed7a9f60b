unit_tests += files('test_flame.c')
