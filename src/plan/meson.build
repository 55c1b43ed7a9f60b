core_sources += files('cell.c', 'effect.c', 'keys.c', 'plan.c', 'replaying.c', 'resolve.c', 'sandbox.c', 'scenario.c', 'values.c')
core_sources += files('lab_fields.c', 'lab_file.c')
core_dependencies += dependency('lua5.4', include_type: 'system')
