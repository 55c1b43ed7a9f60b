core_sources += files(
  'campaign.c',
  'folder.c',
  'members.c',
  'parse.c',
  'result.c',
  'resume.c',
  'store.c',
)
