core_sources += files(
  'checks.c',
  'doctor.c',
  'findings.c',
  'hardware.c',
  'noise.c',
  'readings.c',
)
