#include "rights.h"

#include <linux/capability.h>
#include <stdatomic.h>
#include <sys/resource.h>

#include "common/memory.h"
#include "host/launcher.h"
#include "host/progress.h"
#include "paths.h"

static const struct {
    int number;
    const char *name, *use;
    enum right rights;
} capabilities[] = {
    {CAP_SYS_ADMIN, "CAP_SYS_ADMIN", "namespaces and BPF", RIGHT_NAMESPACES | RIGHT_AF_XDP},
    {CAP_NET_ADMIN, "CAP_NET_ADMIN", "links and routes", RIGHT_NAMESPACES | RIGHT_AF_XDP},
    {CAP_NET_RAW, "CAP_NET_RAW", "AF_XDP sockets", RIGHT_AF_XDP},
    {CAP_IPC_LOCK, "CAP_IPC_LOCK", "AF_XDP buffers, unless ulimit -l is unlimited", RIGHT_AF_XDP},
    {CAP_SYSLOG, "CAP_SYSLOG", "the addresses in /proc/kallsyms", RIGHT_PROFILE},
    {CAP_SYS_NICE, "CAP_SYS_NICE", "placing the NAPI thread, as a flood or a forwarder needs",
     RIGHT_PINNING},
};

enum right rights_needed(const struct cell *cell)
{
    if (!cell->lab->needs_root)
        return 0;
    if (cell->lab != &lab_netns)
        return cell->lab->file ? RIGHT_AF_XDP : RIGHT_NAMESPACES;
    return RIGHT_NAMESPACES | (cell->sends ? RIGHT_AF_XDP : 0) |
           (cell->profiles ? RIGHT_PROFILE : 0) |
           (json_object_get(cell->params, "flood.rate") || cell->path->in_user_space ? RIGHT_PINNING
                                                                                     : 0);
}

static bool has(int capability)
{
    struct rlimit locked;
    return launcher_has(capability) ||
           (capability == CAP_IPC_LOCK && getrlimit(RLIMIT_MEMLOCK, &locked) == 0 &&
            locked.rlim_cur == RLIM_INFINITY);
}

bool rights_check(enum right needed)
{
    size_t missing = 0;
    for (size_t i = 0; launcher_is_root() && i < COUNT_OF(capabilities); i++) {
        if (!(capabilities[i].rights & needed) || has(capabilities[i].number))
            continue;
        if (!missing++)
            failure_set("root here lacks what this lab needs: ");
        failure_append("%s%s, for %s", missing > 1 ? "; " : "", capabilities[i].name,
                       capabilities[i].use);
    }
    return !missing;
}

bool rights_allow_pinning(void)
{
    static atomic_flag has_told = ATOMIC_FLAG_INIT;
    if (!launcher_is_root() || launcher_has(CAP_SYS_NICE))
        return true;
    if (!atomic_flag_test_and_set(&has_told))
        progress_notice("Note: without CAP_SYS_NICE, the lab has no priority over other tasks and "
                        "the scheduler places the router's NAPI thread, so results are noisier");
    return false;
}
