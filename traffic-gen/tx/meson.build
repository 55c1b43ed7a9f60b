gen_sources += files(
  'stream.c',
)
frames_sources += files(
  'mbuf_cache.c',
  'pacer.c',
  'playback.c',
)
