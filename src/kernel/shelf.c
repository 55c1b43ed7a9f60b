#include "shelf.h"

#include <stdlib.h>
#include <sys/fsuid.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "host/cache.h"
#include "host/scratch.h"
#include "image.h"

#define TOOL_TIMEOUT_NS (1800 * SECOND_NS)

/* Under sudo only our file accesses are the caller's, and exec would undo that. */
static const char *become_owner(const void *folder)
{
    uid_t user = (uid_t)setfsuid((uid_t)-1);
    gid_t group = (gid_t)setfsgid((gid_t)-1);
    if (setresgid(group, group, group) || setresuid(user, user, user))
        return "giving up root";
    return chdir(folder) ? "entering its folder" : process_die_with_parent();
}

char *shelf_run(const char *const *argv, const char *folder)
{
    return process_run_prepared(
        (struct launch){.argv = argv, .prepare = become_owner, .context = folder},
        (struct attachment){0}, TOOL_TIMEOUT_NS);
}

static bool index_modules(const char *folder)
{
    AUTO_FREE char *image = format_text("%s/" SHELF_IMAGE, folder);
    if (access(image, F_OK) < 0)
        return fail("it holds no kernel image");
    AUTO_FREE char *release = image_release(image);
    if (!release)
        return false;
    AUTO_FREE char *modules = format_text("%s/" SHELF_MODULES "/%s", folder, release);
    if (access(modules, F_OK) < 0)
        return true;
    AUTO_FREE char *printed =
        shelf_run((const char *[]){"/sbin/depmod", "-b", folder, release, NULL}, folder);
    return printed;
}

static bool make_entry(const char *entry, bool (*fill)(const char *, const char *),
                       const char *source)
{
    AUTO_FREE char *draft = format_text("%s.partial", entry);
    AUTO_FREE char *scratch = format_text("%s/" SHELF_SCRATCH, draft);
    if (!scratch_remove(draft) || !scratch_remove(entry) || !folder_make(scratch))
        return false;
    if (fill(source, draft) && index_modules(draft) && scratch_remove(scratch))
        return scratch_rename(draft, entry);
    scratch_remove(draft);
    return false;
}

char *shelf_get(const char *name, bool (*fill)(const char *source, const char *folder),
                const char *source)
{
    AUTO_FREE char *shelf = cache_folder("kernels");
    if (!shelf)
        return NULL;
    AUTO_FREE char *entry = format_text("%s/%s", shelf, name);
    AUTO_FREE char *image = format_text("%s/" SHELF_IMAGE, entry);
    if (access(image, F_OK) < 0) {
        AUTO_CLOSE int lock = scratch_lock(shelf);
        if (lock < 0 || (access(image, F_OK) < 0 && !make_entry(entry, fill, source)))
            return NULL;
    }
    return format_text("%s", image);
}
