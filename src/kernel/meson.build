core_sources += files(
  'build.c',
  'deb.c',
  'debian.c',
  'flags.c',
  'git.c',
  'image.c',
  'initramfs.c',
  'kernel.c',
  'kernel_cache.c',
  'tree.c',
)
import('fs').copyfile('dut.config')
