gen_sources += files(
  'departure.c',
  'stream.c',
)
frames_sources += files(
  'known_packets.c',
  'pacer.c',
  'playback.c',
)
