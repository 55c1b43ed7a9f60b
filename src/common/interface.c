#include "interface.h"

#include <linux/sockios.h>
#include <net/if.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include "memory.h"

bool interface_ioctl(const char *name, unsigned long operation, struct ifreq *request)
{
    AUTO_CLOSE int control = socket(AF_INET, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    snprintf(request->ifr_name, sizeof request->ifr_name, "%s", name);
    return ioctl(control, operation, request) >= 0;
}

bool interface_ethtool(const char *name, void *command)
{
    return interface_ioctl(name, SIOCETHTOOL, &(struct ifreq){.ifr_data = command});
}
