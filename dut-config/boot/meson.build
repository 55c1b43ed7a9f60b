dut_sources += files(
  'cabled.c',
  'guest.c',
  'kexec.c',
)
