core_sources += files(
  'baseline.c',
  'campaign.c',
  'collection.c',
  'folder.c',
  'kernel_order.c',
  'members.c',
  'parse.c',
  'result.c',
  'resume.c',
  'store.c',
  'timeline.c',
)
