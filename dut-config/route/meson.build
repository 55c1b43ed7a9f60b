dut_sources += files(
  'churn.c',
  'fib.c',
  'lookup.c',
  'lwtunnel.c',
  'routes.c',
  'rules.c',
  'unreachable.c',
)
