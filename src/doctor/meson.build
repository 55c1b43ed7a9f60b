core_sources += files(
  'capacity.c',
  'checks.c',
  'doctor.c',
  'findings.c',
  'hardware.c',
  'noise.c',
  'readings.c',
)
