core_sources += files('packet.c', 'read.c', 'replay.c', 'segment.c')
core_dependencies += dependency('libpcap')
