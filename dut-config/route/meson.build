dut_sources += files(
  'churn.c',
  'fib.c',
  'lookup.c',
  'routes.c',
  'rules.c',
  'unreachable.c',
)
