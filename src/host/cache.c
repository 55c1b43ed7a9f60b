#include "cache.h"

#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"

static char *cache_root(void)
{
    const char *own = getenv("FWDLAB_CACHE"), *shared = getenv("XDG_CACHE_HOME");
    if (own && *own)
        return format_text("%s", own);
    if (shared && *shared)
        return format_text("%s/fwdlab", shared);
    const struct passwd *user = getpwuid(geteuid());
    return format_text("%s/.cache/fwdlab", user ? user->pw_dir : ".");
}

char *cache_folder(const char *name)
{
    AUTO_FREE char *root = cache_root();
    AUTO_FREE char *path = format_text("%s/%s", root, name);
    if (!folder_make(path))
        return NULL;
    char *absolute = realpath(path, NULL);
    if (!absolute)
        failure_set("cannot use %s: %m", path);
    return absolute;
}
