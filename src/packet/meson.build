common_sources += files(
  'addresses.c',
  'encapsulation.c',
  'ports.c',
  'prefix.c',
  'prefix_set.c',
  'sampler.c',
  'shape.c',
  'space.c',
)
agent_sources += files(
  'dissect.c',
  'flow_table.c',
  'outer.c',
  'rewrite.c',
  'stamp.c',
  'stamper.c',
  'template.c',
  'verify.c',
)
