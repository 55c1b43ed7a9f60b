unit_tests += files('test_doctor_checks.c', 'test_send_lanes.c')
