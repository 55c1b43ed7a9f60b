core_sources += files('counters.c', 'fold.c', 'ports.c', 'ruleset.c', 'sysctl_file.c', 'token.c')
