#include "namespace.h"

#include "packet/space.h"

bool namespace_start_agent(struct agent *agent, const char *role)
{
    return agent_start(agent, role, (struct job){.program = PROGRAM_DUT, .new_namespace = true});
}

struct job namespace_join(const struct agent *owner)
{
    /* Never 0, which would mean the host's namespace. */
    return (struct job){.joins = agent_running(owner) ? owner->process.pid : -1};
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
