/* Builds kernels from a git repository. */
#pragma once

#include <stdbool.h>

/* The path of a bzImage of that revision, built with the shipped configuration unless the cache
 * has it. The caller frees it. The repository's own work tree is not touched. */
char *kernel_build_revision(const char *repository, const char *revision);

#define KERNEL_IMAGE "arch/x86/boot/bzImage"

struct recipe {
    const char *repository;
    const char *const *command; /* NULL for make with the shipped configuration */
    const char *product;        /* the file that it leaves, from the top of the work tree */
};

/* The path of the kernel of `commit`, a full id, which the caller frees. A command's kernel and log
 * are kept in `folder`; the shipped configuration's, in the cache. On failure, `commit_is_broken`
 * says whether the build itself failed, rather than something around it. */
char *kernel_build(const struct recipe *recipe, const char *commit, const char *folder,
                   bool *commit_is_broken);
