#include "tasks.h"

#include <fnmatch.h>
#include <glob.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"

json_t *tasks_named(const char *pattern)
{
    json_t *ids = json_object();
    AUTO(globfree) glob_t folders = {0};
    glob("/proc/[0-9]*", GLOB_NOSORT, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        AUTO_FREE char *name = file_read_text("%s/comm", folders.gl_pathv[i]);
        if (name && fnmatch(pattern, name, 0) == 0)
            json_object_set_new(ids, basename(folders.gl_pathv[i]), json_true());
    }
    return ids;
}
