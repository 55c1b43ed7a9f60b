#include "kernel_cache.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "host/cache.h"
#include "host/child.h"
#include "host/scratch.h"
#include "image.h"

static bool index_modules(const char *folder)
{
    AUTO_FREE char *image = format_text("%s/" KERNEL_CACHE_IMAGE, folder);
    if (access(image, F_OK) < 0)
        return fail("it holds no kernel image");
    AUTO_FREE char *release = image_release(image);
    if (!release)
        return false;
    AUTO_FREE char *modules = format_text("%s/" KERNEL_CACHE_MODULES "/%s", folder, release);
    return access(modules, F_OK) < 0 ||
           child_do((const char *[]){"/sbin/depmod", "-b", folder, release, NULL}, folder);
}

static bool make_entry(const char *entry, bool (*fill)(const char *, const char *),
                       const char *source)
{
    AUTO_FREE char *draft = format_text("%s.partial", entry);
    AUTO_FREE char *scratch = format_text("%s/" KERNEL_CACHE_SCRATCH, draft);
    if (!scratch_remove(draft) || !scratch_remove(entry) || !folder_make(scratch))
        return false;
    if (fill(source, draft) && index_modules(draft) && scratch_remove(scratch))
        return scratch_rename(draft, entry);
    scratch_remove(draft);
    return false;
}

bool kernel_cache_has(const char *name)
{
    AUTO_FREE char *cache = cache_folder("kernels");
    AUTO_FREE char *image = format_text("%s/%s/" KERNEL_CACHE_IMAGE, cache ?: "", name);
    return cache && access(image, F_OK) == 0;
}

char *kernel_cache_get(const char *name, bool (*fill)(const char *source, const char *folder),
                       const char *source)
{
    AUTO_FREE char *cache = cache_folder("kernels");
    if (!cache)
        return NULL;
    AUTO_FREE char *entry = format_text("%s/%s", cache, name);
    AUTO_FREE char *image = format_text("%s/" KERNEL_CACHE_IMAGE, entry);
    if (access(image, F_OK) < 0) {
        AUTO_CLOSE int lock = scratch_lock(cache);
        if (lock < 0 || (access(image, F_OK) < 0 && !make_entry(entry, fill, source)))
            return NULL;
    }
    return format_text("%s", image);
}
