#include "namespace.h"

#include <sched.h>
#include <sys/mount.h>
#include <sys/pidfd.h>

#include "common/memory.h"
#include "host/shipped.h"
#include "packet/space.h"

/* /sys shows the links of the namespace that mounted it, so the process gets mounts of its own.
 * That includes one for the BPF objects that libxdp pins, which would otherwise stay behind. */
static const char *enter(const void *context)
{
    const struct agent *owner = context;
    if (owner ? setns(pidfd_open(owner->process.pid, 0), CLONE_NEWNET) : unshare(CLONE_NEWNET))
        return "entering a network namespace";
    if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL))
        return "making a mount namespace";
    if (mount("sysfs", "/sys", "sysfs", 0, NULL))
        return "mounting /sys";
    if (owner && mount("bpf", "/sys/fs/bpf", "bpf", 0, NULL))
        return "mounting /sys/fs/bpf";
    if (owner && mount("tmpfs", NAMESPACE_SCRATCH, "tmpfs", 0, "mode=700"))
        return "mounting " NAMESPACE_SCRATCH;
    return NULL;
}

bool namespace_start_agent(struct agent *agent, const char *role)
{
    AUTO_FREE char *program = shipped_path("dut-config/fwdlab-dut");
    return agent_start(agent, role,
                       (struct launch){.argv = (const char *[]){program, NULL}, .prepare = enter});
}

struct launch namespace_join(const struct agent *owner)
{
    return (struct launch){.prepare = enter, .context = owner};
}

bool namespace_own_lab_range(struct agent *agent, int family)
{
    char range[PREFIX_TEXT_BYTES];
    struct space space = space_make(family, true);
    prefix_format(&space.range, family, range);
    return agent_tell(agent, "sysctl",
                      json_pack("{s:{s:s}, s:{s:s, s:s}}", "settings", "net.ipv4.ip_forward", "0",
                                "optional", "net.ipv6.conf.default.disable_ipv6", "1",
                                "net.ipv6.conf.lo.disable_ipv6", "0")) &&
           agent_tell(agent, "link", json_pack("{s:s}", "name", "lo")) &&
           agent_tell(agent, "own", json_pack("{s:i, s:s}", "family", family, "prefix", range));
}
