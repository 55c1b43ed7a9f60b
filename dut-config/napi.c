/* Moves a link's receive work into a kernel thread on a CPU of its own. */
#include <dirent.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "common/cpu.h"
#include "common/file.h"
#include "common/memory.h"
#include "operations.h"

/* The ids of the NAPI threads of links with this name, in every namespace, as an object's keys. */
static json_t *napi_threads(const char *link)
{
    AUTO_FREE char *start = format_text("napi/%s-", link);
    json_t *threads = json_object();
    DIR *processes = opendir("/proc");
    for (const struct dirent *entry; processes && (entry = readdir(processes));) {
        if (atoi(entry->d_name) <= 0)
            continue;
        AUTO_FREE char *name = file_read_text("/proc/%s/comm", entry->d_name);
        if (name && strncmp(name, start, strlen(start)) == 0)
            json_object_set_new(threads, entry->d_name, json_true());
    }
    if (processes)
        closedir(processes);
    return threads;
}

/* The kernel does not say which thread it made, so it is the one that is new. The lock keeps other
 * agents from making theirs at the same moment. Returns 0 on failure. */
static pid_t start_thread(const char *link)
{
    AUTO_CLOSE int lock = open("/proc", O_RDONLY | O_CLOEXEC);
    if (flock(lock, LOCK_EX) < 0)
        return fail("cannot lock /proc: %m");
    json_auto_t *before = napi_threads(link);
    if (!file_write_text("1", "/sys/class/net/%s/threaded", link))
        return fail_context("the kernel has no threaded NAPI for veth (Linux 5.13 or later)");
    json_auto_t *after = napi_threads(link);
    const char *id;
    json_t *unused;
    json_object_foreach(after, id, unused)
        if (!json_object_get(before, id))
            return atoi(id);
    return fail("the NAPI thread of link %s is not visible; in a container, share the host's PID "
                "namespace",
                link);
}

json_t *op_napi_thread(const struct message *request)
{
    const char *name;
    int cpu;
    if (!unpack(request->body, "{s:s, s:i}", "name", &name, "cpu", &cpu))
        return NULL;
    pid_t thread = start_thread(name);
    return thread && cpu_dedicate(thread, cpu) ? json_pack("{s:i}", "thread", thread) : NULL;
}
