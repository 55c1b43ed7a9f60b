dut_sources += files(
  'flower.c',
  'nft.c',
  'offload.c',
  'xdp.c',
)
