dut_sources += files(
  'flower.c',
  'next_hop.c',
  'nft.c',
  'offload.c',
  'xdp.c',
)
