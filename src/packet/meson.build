common_sources += files(
  'addresses.c',
  'prefix.c',
  'sampler.c',
  'shape.c',
  'space.c',
)
agent_sources += files(
  'stamp.c',
  'stamper.c',
  'template.c',
)
