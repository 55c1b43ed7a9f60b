/* Takes the image and the modules out of a folder in which Linux has been built. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/random.h"
#include "host/child.h"
#include "kernel_cache.h"
#include "sources.h"

/* The kernel's own rule strips and signs its modules. The cache runs depmod. */
static bool install(const char *tree, const char *folder)
{
    AUTO_FREE char *image = format_text("%s/" KERNEL_CACHE_IMAGE, folder);
    AUTO_FREE char *target = format_text("INSTALL_MOD_PATH=%s", folder);
    return child_do((const char *[]){"cp", KERNEL_IMAGE, image, NULL}, tree) &&
           child_do((const char *[]){"make", "-s", "modules_install", target, "INSTALL_MOD_STRIP=1",
                                     "DEPMOD=true", NULL},
                    tree);
}

/* Older kernels list a module by where it is installed, under "kernel/". */
static bool find_module(const char *tree, const char *name, struct stat *status)
{
    AUTO_FREE char *path = format_text("%s/%s", tree, name);
    AUTO_FREE char *older = format_text("%s%s", tree, strchrnul(name, '/'));
    return stat(path, status) == 0 || (strstr(name, "kernel/") == name && stat(older, status) == 0);
}

/* A module can be rebuilt while the image stays as it is. Returns whether there is any. */
static bool mix_in_modules(const char *tree, uint64_t *digest)
{
    AUTO_FREE char *order = file_read_text("%s/modules.order", tree);
    bool found = false;
    for (char *rest = order; rest;) {
        char *line = strsep(&rest, "\n"), *extension = strrchr(line, '.'); /* .ko, or .o */
        AUTO_FREE char *name =
            format_text("%.*s.ko", extension ? (int)(extension - line) : 0, line);
        struct stat status;
        if (!find_module(tree, name, &status))
            continue;
        found = true;
        *digest += (uint64_t)status.st_mtim.tv_sec << 30 | (uint64_t)status.st_mtim.tv_nsec;
        *digest = random_next(digest);
    }
    return found;
}

char *tree_install(const char *tree)
{
    AUTO_FREE char *image = format_text("%s/" KERNEL_IMAGE, tree);
    uint64_t digest;
    if (!file_digest(image, &digest))
        return NULL;
    if (!mix_in_modules(tree, &digest))
        return format_text("%s", image);
    AUTO_FREE char *name = format_text("tree-%016" PRIx64, digest);
    return kernel_cache_get(name, install, tree);
}
