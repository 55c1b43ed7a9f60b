gen_sources += files(
  'capture_file.c',
  'counters.c',
  'device.c',
  'eal.c',
  'eal_init.c',
  'foreign_memory.c',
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
  'timestamping.c',
  'timesync.c',
  'topology.c',
)
frames_sources += files(
  'neighbor.c',
  'ptp.c',
  'wire.c',
)
probes_object = custom_target(input: 'probes.bpf.c', output: 'probes.bpf.o',
  depend_files: 'ptp_layout.h', command: compile_bpf)
gen_sources += custom_target(input: probes_object, output: 'probes_object.c', capture: true,
  command: [embed, 'probes_object', '@INPUT@'])
