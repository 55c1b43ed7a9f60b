core_sources += files('deb.c', 'debian.c', 'flags.c', 'image.c', 'initramfs.c', 'kernel.c',
                      'shelf.c', 'tree.c')
