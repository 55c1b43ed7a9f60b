#include "offloads.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <net/if.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/memory.h"

static const struct offload {
    const char *name;
    uint32_t get, set;
} offloads[] = {
    {"gro", ETHTOOL_GGRO, ETHTOOL_SGRO},
    {"gso", ETHTOOL_GGSO, ETHTOOL_SGSO},
    {"tso", ETHTOOL_GTSO, ETHTOOL_STSO},
};

static bool ethtool(const char *link, void *command)
{
    AUTO_CLOSE int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct ifreq request = {.ifr_data = command};
    snprintf(request.ifr_name, sizeof request.ifr_name, "%s", link);
    return ioctl(control, SIOCETHTOOL, &request) == 0;
}

bool offload_set(const char *link, const char *name, bool on)
{
    for (size_t i = 0; i < COUNT_OF(offloads); i++) {
        if (strcmp(name, offloads[i].name) != 0)
            continue;
        struct ethtool_value wanted = {offloads[i].set, on}, found = {offloads[i].get, 0};
        if (!ethtool(link, &wanted) || !ethtool(link, &found))
            return fail("cannot set %s on link %s: %m", name, link);
        return !!found.data == on || fail_unsupported("link %s keeps %s as it was", link, name);
    }
    return fail("unknown offload '%s'", name);
}
