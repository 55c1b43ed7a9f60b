dut_sources += files(
  'churn.c',
  'fence.c',
  'fib.c',
  'lookup.c',
  'routes.c',
  'rules.c',
)
