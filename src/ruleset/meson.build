core_sources += files('ruleset.c', 'token.c')
