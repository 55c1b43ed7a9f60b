core_sources += files(
  'files.c',
  'group.c',
  'lab_share.c',
  'member.c',
  'outline.c',
  'rounds.c',
  'runner.c',
  'schedule.c',
  'survey.c',
)
