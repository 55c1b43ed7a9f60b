unit_tests += files(
  'test_search_burst.c',
  'test_search_classify.c',
  'test_search_models.c',
  'test_search_steps.c',
  'test_search_tester.c',
)
