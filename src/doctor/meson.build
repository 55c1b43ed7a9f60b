core_sources += files(
  'acceptance.c',
  'capacity.c',
  'checks.c',
  'doctor.c',
  'findings.c',
  'hardware.c',
  'judgement.c',
  'noise.c',
  'readings.c',
)
