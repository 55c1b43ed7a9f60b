/* The cache's kernels. An entry is a folder with `vmlinuz` and lib/modules/RELEASE; it appears
 * whole or not at all, however many runs want it at once. */
#pragma once

#include <stdbool.h>

#define KERNEL_CACHE_IMAGE "vmlinuz"
#define KERNEL_CACHE_MODULES "lib/modules"
#define KERNEL_CACHE_SCRATCH                                             \
    "scratch" /* a folder in an entry that goes once the entry is filled \
               */

bool kernel_cache_has(const char *name);

/* The path of an entry's image, which the caller frees. If the entry is absent, `fill` first puts
 * the files of `source` into a folder. */
char *kernel_cache_get(const char *name, bool (*fill)(const char *source, const char *folder),
                       const char *source);
