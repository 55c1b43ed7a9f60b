#include "tasks.h"

#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

json_t *tasks_of_group(pid_t group)
{
    json_t *ids = json_array();
    AUTO(globfree) glob_t folders = {0};
    glob("/proc/[0-9]*/task/[0-9]*", GLOB_NOSORT, NULL, &folders);
    for (size_t i = 0; i < folders.gl_pathc; i++) {
        pid_t thread = atoi(basename(folders.gl_pathv[i]));
        if (getpgid(thread) == group)
            json_array_append_new(ids, json_integer(thread));
    }
    return ids;
}

bool tasks_run_time(const json_t *threads, int64_t *run_ns)
{
    bool any = false;
    *run_ns = 0;
    for (size_t i = 0; i < json_array_size(threads); i++) {
        int thread = (int)json_integer_value(json_array_get(threads, i));
        AUTO_FREE char *text = thread ? file_read_text("/proc/%d/schedstat", thread) : NULL;
        *run_ns += text ? strtoll(text, NULL, 10) : 0;
        any |= text != NULL;
    }
    return any;
}
