unit_tests += files('test_doctor_checks.c')
