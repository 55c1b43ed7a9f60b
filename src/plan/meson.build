core_sources += files(
  'effect.c',
  'headers.c',
  'keys.c',
  'lab_fields.c',
  'lab_reader.c',
  'numbers.c',
  'plan.c',
  'replaying.c',
  'resolve.c',
  'sandbox.c',
  'scenario.c',
  'values.c',
)
core_dependencies += dependency('lua5.4', include_type: 'system')
