core_sources += files('packet.c', 'replay.c', 'segment.c')
core_dependencies += dependency('libpcap')
