#include "scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"
#include "common/stop.h"
#include "progress.h"

#define LOCK_RETRY_NS (200 * MILLISECOND_NS)
enum { OPEN_FOLDERS_MAX = 16 };

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

bool scratch_remove(const char *path)
{
    return nftw(path, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS) == 0 ||
           errno == ENOENT || fail("cannot remove %s: %m", path);
}

bool scratch_rename(const char *from, const char *to)
{
    return rename(from, to) == 0 || fail("cannot rename %s to %s: %m", from, to);
}

int scratch_open_log(const char *path)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (descriptor < 0)
        failure_set("cannot write %s: %m", path);
    return descriptor;
}

bool scratch_replace(const char *path, const char *text)
{
    AUTO_FREE char *draft = format_text("%s.new", path);
    AUTO_CLOSE int descriptor = scratch_open_log(draft);
    if (descriptor < 0)
        return false;
    if (dprintf(descriptor, "%s\n", text) < 0 || fsync(descriptor) < 0)
        return fail("cannot write %s: %m", draft);
    return scratch_rename(draft, path);
}

static bool await_lock(int descriptor, const char *folder)
{
    for (bool told = false; flock(descriptor, LOCK_EX | LOCK_NB) < 0; told = true) {
        if (errno != EWOULDBLOCK)
            return fail("cannot lock %s: %m", folder);
        if (!told)
            progress_notice("Waiting for another fwdlab to finish with %s", folder);
        if (!pause_for(LOCK_RETRY_NS))
            return false;
    }
    return true;
}

int scratch_lock(const char *folder)
{
    int descriptor = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (descriptor < 0) {
        failure_set("cannot open %s: %m", folder);
    } else if (!await_lock(descriptor, folder)) {
        close(descriptor);
        return -1;
    }
    return descriptor;
}
