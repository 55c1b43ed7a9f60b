gen_sources += files(
  'departure.c',
  'stream.c',
)
frames_sources += files(
  'mbuf_cache.c',
  'pacer.c',
  'playback.c',
)
