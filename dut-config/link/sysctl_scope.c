#include "sysctl_scope.h"

#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/sysctl.h"
#include "namespace.h"
#include "packet/space.h"

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_EXTMATCH) == 0;
}

/* IPv6 has one switch for all links, and writing any of them drops the default routes that router
 * advertisements gave. */
static bool check_ipv6_forwards(const char *value)
{
    AUTO_FREE char *state = file_read_text("/proc/sys/net/ipv6/conf/all/forwarding");
    return (state && strcmp(state, value) == 0) ||
           fail_unsupported(
               "with namespace = false, set net.ipv6.conf.all.forwarding=%s on the DUT "
               "yourself, since that changes the management link too",
               value);
}

static bool confine(const char *name, json_t *value, json_t *confined)
{
    bool shared = namespace_is_shared();
    bool is_per_link = matches("net.*.@(conf|neigh).*.*", name);
    AUTO_FREE char *path = sysctl_path(name);
    bool is_inside = !shared && access(path, F_OK) == 0;
    if (is_per_link && !is_inside && !matches("*.@(conf|neigh).@(in|out|all|default).*", name))
        return fail("sysctl %s belongs to a link that is not the router's; its ports are named in "
                    "and out",
                    name);
    if (shared && matches("*.conf.default.*", name))
        return fail_unsupported("with namespace = false, sysctl %s would change other links", name);
    if (shared && matches("net.ipv6.conf.*.forwarding", name))
        return check_ipv6_forwards(json_string_value(value));
    name =
        shared && strcmp(name, "net.ipv4.ip_forward") == 0 ? "net.ipv4.conf.all.forwarding" : name;
    const char *all = shared ? strstr(name, ".conf.all.") : NULL;
    if (!all)
        json_object_set(confined, name, value);
    for (enum side side = 0; all && side < SIDE_COUNT; side++) {
        AUTO_FREE char *own =
            format_text("%.*s.conf.%s.%s", (int)(all - name), name, side == SIDE_IN ? "in" : "out",
                        all + strlen(".conf.all."));
        if (!json_object_get(confined, own))
            json_object_set(confined, own, value);
    }
    return true;
}

bool sysctl_confine(json_t *settings)
{
    if (namespace_dut() != DUT_CABLED)
        return true;
    json_auto_t *confined = json_object();
    const char *name;
    json_t *value;
    json_object_foreach(settings, name, value)
        if (!confine(name, value, confined))
            return false;
    json_object_clear(settings);
    json_object_update(settings, confined);
    return true;
}
