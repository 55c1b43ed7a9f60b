dut_sources += files(
  'borrow.c',
  'guest.c',
  'kexec.c',
)
