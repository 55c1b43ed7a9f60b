gen_sources += files(
  'capture_file.c',
  'device.c',
  'eal.c',
  'eal_init.c',
  'huge_pages.c',
  'link.c',
  'pci.c',
  'port.c',
  'resolve.c',
  'setup.c',
  'topology.c',
)
frames_sources += files(
  'neighbor.c',
)
