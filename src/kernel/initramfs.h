/* Makes a guest's whole file system: a cpio archive in memory, so that no file is left behind. */
#pragma once

#include "kernel.h"

/* `init` becomes /init. With it go nft, modprobe, the libraries of all three, and the kernel's
 * modules for virtio and for packet handling. Returns a descriptor, or -1. */
int initramfs_make(const struct kernel *kernel, const char *init);
