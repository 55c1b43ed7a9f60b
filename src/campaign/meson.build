core_sources += files('runner.c', 'schedule.c', 'survey.c')
