gen_sources += files(
  'capture_file.c',
  'device.c',
  'eal.c',
  'huge_pages.c',
  'link.c',
  'link_settings.c',
  'loan.c',
  'pci.c',
  'placement.c',
  'port.c',
  'resolve.c',
)
frames_sources += files(
  'neighbor.c',
)
