dut_sources += files(
  'clsact.c',
  'conntrack.c',
  'flower.c',
  'forwarder.c',
  'next_hop.c',
  'nft.c',
  'offload.c',
  'programs.c',
  'setup.c',
  'tc_redirect.c',
  'user_program.c',
  'xdp.c',
)
