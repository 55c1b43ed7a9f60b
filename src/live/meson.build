core_sources += files('keyboard.c', 'screen.c', 'session.c', 'settings.c', 'terminal.c')
core_dependencies += dependency('ncursesw', include_type: 'system')
