core_sources += files('packet.c', 'replay.c')
core_dependencies += dependency('libpcap')
