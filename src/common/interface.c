#include "interface.h"

#include <linux/ethtool.h>
#include <linux/sockios.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "memory.h"

bool interface_control(const char *name, unsigned long operation, struct ifreq *request)
{
    AUTO_CLOSE int handle = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    snprintf(request->ifr_name, sizeof request->ifr_name, "%s", name);
    return ioctl(handle, operation, request) >= 0;
}

bool interface_ethtool(const char *name, void *command)
{
    return interface_control(name, SIOCETHTOOL, &(struct ifreq){.ifr_data = command});
}

bool interface_read(const char *name, struct interface *interface)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    struct ifreq address = {0}, mtu = {0}, flags = {0};
    if (strlen(name) >= IF_NAMESIZE || !interface_control(name, SIOCGIFHWADDR, &address) ||
        !interface_control(name, SIOCGIFMTU, &mtu) ||
        !interface_control(name, SIOCGIFFLAGS, &flags))
        return fail("there is no such interface");
    interface_ethtool(name, &driver);
    *interface =
        (struct interface){.mtu = (unsigned)mtu.ifr_mtu, .flags = (unsigned short)flags.ifr_flags};
    snprintf(interface->driver, sizeof interface->driver, "%s", driver.driver);
    snprintf(interface->bus, sizeof interface->bus, "%s", driver.bus_info);
    memcpy(&interface->mac, address.ifr_hwaddr.sa_data, sizeof interface->mac);
    return true;
}

bool interface_set_mtu(const char *name, unsigned mtu)
{
    return interface_control(name, SIOCSIFMTU, &(struct ifreq){.ifr_mtu = (int)mtu}) ||
           fail("cannot set the MTU of %s to %u: %m", name, mtu);
}

bool interface_set_flags(const char *name, unsigned mask, unsigned flags)
{
    struct ifreq request = {0};
    interface_control(name, SIOCGIFFLAGS, &request);
    request.ifr_flags = (short)(((unsigned)request.ifr_flags & ~mask) | (flags & mask));
    return interface_control(name, SIOCSIFFLAGS, &request) ||
           fail("cannot bring %s %s: %m", name, request.ifr_flags & IFF_UP ? "up" : "down");
}

bool interface_rename(const char *name, const char *new_name)
{
    struct ifreq request = {0};
    snprintf(request.ifr_newname, sizeof request.ifr_newname, "%s", new_name);
    return interface_set_flags(name, IFF_UP, 0) &&
           (interface_control(name, SIOCSIFNAME, &request) ||
            fail("cannot rename %s to %s: %m", name, new_name));
}
