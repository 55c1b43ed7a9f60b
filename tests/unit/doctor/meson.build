unit_tests += files('test_doctor_checks.c', 'test_doctor_judgement.c')
