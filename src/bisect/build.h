/* Builds kernels from a git repository. */
#pragma once

#include <stdbool.h>

/* Whether `revision` names a commit in `repository`. Gives its id, which the caller frees. */
char *kernel_resolve_revision(const char *repository, const char *revision);

/* The path of a bzImage of that revision, built with the shipped configuration unless the cache
 * has it. The caller frees it. The repository's own work tree is not touched. */
char *kernel_build_revision(const char *repository, const char *revision);
