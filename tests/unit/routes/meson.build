unit_tests += files(
  'test_route_depth.c',
  'test_route_fold.c',
  'test_route_misses.c',
  'test_route_sources.c',
  'test_route_synthetic.c',
  'test_ruleset.c',
)
