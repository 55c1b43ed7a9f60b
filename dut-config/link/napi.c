#include "napi.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>

#include "common/cpu.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "names.h"
#include "tasks.h"

#define LOCK_TIMEOUT_NS (10 * SECOND_NS)

static bool try_lock(const void *descriptor)
{
    return flock(*(const int *)descriptor, LOCK_EX | LOCK_NB) == 0 ||
           fail("cannot lock /proc: %m; 'lslocks' names who has it");
}

/* The kernel does not say which thread it made, so it is the one that is new. The lock keeps other
 * agents from making theirs at the same moment. Returns 0 on failure. */
static pid_t start_thread(const char *link)
{
    AUTO_CLOSE int lock = open("/proc", O_RDONLY | O_CLOEXEC);
    if (!keep_trying(try_lock, &lock, LOCK_TIMEOUT_NS))
        return 0;
    AUTO_FREE char *pattern = format_text("napi/%s-*", link); /* in every namespace */
    json_auto_t *before = tasks_named(pattern);
    if (!file_write_text("1", "/sys/class/net/%s/threaded", link))
        return fail_context("the kernel has no threaded NAPI for veth (Linux 5.13 or later)");
    json_auto_t *after = tasks_named(pattern);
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
    int cpu = -1;
    if (!unpack(request->body, "{s:s, s?i}", "name", &name, "cpu", &cpu))
        return NULL;
    char own[IF_NAMESIZE];
    pid_t thread = start_thread(link_own_name(name, own));
    return thread && (cpu < 0 || cpu_dedicate(thread, cpu)) ? json_pack("{s:i}", "thread", thread)
                                                            : NULL;
}
