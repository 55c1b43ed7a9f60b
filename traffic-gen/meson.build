# The part that needs no DPDK, which fwdlab-dut and the unit tests link too.
frames_library = static_library('frames',
  files('histogram.c', 'ledger.c', 'neighbor.c', 'pacer.c', 'playback.c', 'stamp.c', 'stamper.c', 'template.c'),
  dependencies: [common, jansson.partial_dependency(compile_args: true)])
frames = declare_dependency(link_with: frames_library, include_directories: '.')

fwdlab_gen = executable('fwdlab-gen',
  files('capture_file.c', 'eal.c', 'main.c', 'port.c', 'receive.c', 'report.c', 'sample.c', 'resolve.c',
        'stream.c', 'trial.c'),
  dependencies: [common, frames, jansson, threads, libm, dependency('libpcap'),
                 dependency('libdpdk', version: '>=22.11', include_type: 'system')],
  install: true, install_dir: home / 'traffic-gen')
