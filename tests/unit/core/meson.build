unit_tests += files('test_blame.c', 'test_loss.c',
  'test_route_cache.c', 'test_map_file.c', 'test_sustained.c',
  'test_drivers.c', 'test_decisions.c', 'test_schedule.c', 'test_measures.c')
