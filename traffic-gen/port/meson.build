gen_sources += files(
  'capture_file.c',
  'counters.c',
  'device.c',
  'eal.c',
  'eal_init.c',
  'huge_pages.c',
  'link.c',
  'model.c',
  'model_arrival.c',
  'model_cable.c',
  'model_queues.c',
  'pci.c',
  'port.c',
  'resolve.c',
  'setup.c',
  'topology.c',
)
frames_sources += files(
  'neighbor.c',
  'wire.c',
)
