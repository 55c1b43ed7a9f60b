core_sources += files(
  'files.c',
  'runner.c',
  'schedule.c',
  'survey.c',
)
