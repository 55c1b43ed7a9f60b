# The part that needs no DPDK, which the unit tests link too.
frames_library = static_library('frames',
  files('histogram.c', 'ledger.c', 'neighbor.c', 'pacer.c', 'playback.c', 'stock.c'),
  dependencies: [common, jansson.partial_dependency(compile_args: true)])
frames = declare_dependency(link_with: frames_library, include_directories: '.')

fwdlab_gen = executable('fwdlab-gen',
  files('capture_file.c', 'main.c', 'receive.c', 'report.c', 'resolve.c', 'sample.c',
        'stream.c', 'trial.c'),
  files('device.c', 'eal.c', 'huge_pages.c', 'link.c', 'link_settings.c', 'loan.c',
        'opening.c', 'pci.c', 'placement.c', 'port.c'),
  dependencies: [common, frames, jansson, threads, libm, dependency('libpcap'),
                 dependency('libbpf'), dependency('numa'),
                 dependency('libnl-route-3.0', include_type: 'system'),
                 dependency('libdpdk', version: '>=22.11', include_type: 'system')],
  install: true, install_dir: home / 'traffic-gen')
