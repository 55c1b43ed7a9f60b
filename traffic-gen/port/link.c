#include "link.h"

#include <bpf/libbpf.h>
#include <linux/if_link.h>
#include <netlink/route/link.h>
#include <string.h>
#include <sys/ioctl.h>

#include "common/clock.h"
#include "common/interface.h"
#include "common/memory.h"
#include "common/stop.h"
#include "link_settings.h"
#include "loan.h"
#include "pci.h"

/* For a driver to make its interface, and for the kernel to free a dead process's sockets. */
#define RESTORE_TIMEOUT_NS (10 * SECOND_NS)

struct link_loan {
    const char *name, *pci_address;
    unsigned settings[LINK_SETTINGS];
};

bool link_hardware(const char *name, struct link_hardware *hardware)
{
    struct ethtool_drvinfo driver = {.cmd = ETHTOOL_GDRVINFO};
    struct ifreq address = {0};
    if (strlen(name) >= IF_NAMESIZE || !interface_ioctl(name, SIOCGIFHWADDR, &address))
        return fail("there is no such interface");
    interface_ethtool(name, &driver);
    snprintf(hardware->driver, sizeof hardware->driver, "%s", driver.driver);
    snprintf(hardware->bus, sizeof hardware->bus, "%s", driver.bus_info);
    memcpy(&hardware->mac, address.ifr_hwaddr.sa_data, sizeof hardware->mac);
    return true;
}

/* A virtual link claims a speed that means nothing. */
static uint32_t speed_mbps(const char *name)
{
    struct ethtool_cmd modes = {.cmd = ETHTOOL_GSET};
    struct link_hardware hardware;
    bool known = link_hardware(name, &hardware) && *hardware.bus &&
                 interface_ethtool(name, &modes) &&
                 ethtool_cmd_speed(&modes) != (uint32_t)SPEED_UNKNOWN;
    return known ? ethtool_cmd_speed(&modes) : 0;
}

/* A link that has just been brought up counts as running until the kernel has looked at it. */
static bool has_carrier(const char *name)
{
    struct ethtool_value carrier = {.cmd = ETHTOOL_GLINK};
    struct ifreq flags = {0};
    return (!interface_ethtool(name, &carrier) || carrier.data) &&
           interface_ioctl(name, SIOCGIFFLAGS, &flags) && flags.ifr_flags & IFF_RUNNING;
}

struct link_status link_status(const char *name)
{
    struct ethtool_pauseparam pause = {.cmd = ETHTOOL_GPAUSEPARAM};
    bool knows_pause = interface_ethtool(name, &pause);
    return (struct link_status){
        .up = has_carrier(name),
        .speed_mbps = speed_mbps(name),
        .knows_pause = knows_pause,
        .pause = pause.rx_pause || pause.tx_pause,
    };
}

uint64_t link_missed(const char *name)
{
    struct nl_sock *socket = nl_socket_alloc();
    struct rtnl_link *link = NULL;
    uint64_t missed = 0;
    if (nl_connect(socket, NETLINK_ROUTE) == 0 && rtnl_link_get_kernel(socket, 0, name, &link) == 0)
        missed = rtnl_link_get_stat(link, RTNL_LINK_RX_MISSED_ERR) +
                 rtnl_link_get_stat(link, RTNL_LINK_RX_CRC_ERR);
    rtnl_link_put(link);
    nl_socket_free(socket);
    return missed;
}

/* The mode in which an XDP program is attached, as a flag; 0 if none is. */
static unsigned xdp_mode(const char *name)
{
    struct bpf_xdp_query_opts attached = {.sz = sizeof attached};
    bpf_xdp_query((int)if_nametoindex(name), 0, &attached);
    return attached.drv_prog_id   ? XDP_FLAGS_DRV_MODE
           : attached.skb_prog_id ? XDP_FLAGS_SKB_MODE
                                  : 0;
}

bool link_check(const char *name)
{
    return !xdp_mode(name) ||
           fail("%s runs an XDP program, so it is in use; if it is not, 'ip link "
                "set %s xdp off' removes that",
                name, name);
}

bool link_record(const char *name, const char *pci_address)
{
    unsigned settings[LINK_SETTINGS];
    if (!link_settings_read(name, settings))
        return false;
    json_t *numbers = json_array();
    for (size_t i = 0; i < LINK_SETTINGS; i++)
        json_array_append_new(numbers, json_integer(settings[i]));
    return loan_record("link", json_pack("{s:s, s:i, s:s*, s:o}", "name", name, "index",
                                         (int)if_nametoindex(name), "pci_address", pci_address,
                                         "settings", numbers));
}

/* A driver that is bound again makes a new interface, with the first name that is free. */
static bool restore_name(const struct link_loan *loan)
{
    char name[IF_NAMESIZE];
    struct ifreq request = {0};
    if (!pci_interface(loan->pci_address, name))
        return fail("%s has no interface", loan->pci_address);
    snprintf(request.ifr_newname, sizeof request.ifr_newname, "%s", loan->name);
    return strcmp(name, loan->name) == 0 || interface_ioctl(name, SIOCSIFNAME, &request) ||
           fail("cannot rename %s to %s: %m", name, loan->name);
}

static bool restore(const void *context)
{
    const struct link_loan *loan = context;
    return (!loan->pci_address || restore_name(loan)) &&
           link_settings_write(loan->name, loan->settings);
}

bool link_give_back(const json_t *state)
{
    struct link_loan loan = {0};
    char address[PCI_ADDRESS_BYTES];
    int index;
    json_t *numbers;
    if (!unpack(state, "{s:s, s:i, s?s, s:o}", "name", &loan.name, "index", &index, "pci_address",
                &loan.pci_address, "settings", &numbers))
        return false;
    if (loan.pci_address ? !pci_find(loan.pci_address, address)
                         : (int)if_nametoindex(loan.name) != index)
        return true; /* it is gone */
    for (size_t i = 0; i < LINK_SETTINGS; i++)
        loan.settings[i] = (unsigned)json_integer_value(json_array_get(numbers, i));
    if (!loan.pci_address && xdp_mode(loan.name))
        bpf_xdp_detach(index, xdp_mode(loan.name), NULL);
    return keep_trying(restore, &loan, RESTORE_TIMEOUT_NS);
}

/* A NIC spreads frames over all its queues, and those of a queue without a socket go to the kernel.
 */
static void choose_queues(unsigned settings[LINK_SETTINGS], unsigned queues)
{
    if (settings[LINK_COMBINED_QUEUES]) {
        settings[LINK_COMBINED_QUEUES] = queues;
        settings[LINK_RECEIVE_QUEUES] = 0;
    } else if (settings[LINK_RECEIVE_QUEUES]) {
        settings[LINK_RECEIVE_QUEUES] = queues;
    }
}

bool link_borrow(const char *name, unsigned mtu, unsigned queues, bool promiscuous)
{
    unsigned settings[LINK_SETTINGS];
    if (!link_settings_read(name, settings))
        return false;
    if (queues > 1 && !settings[LINK_COMBINED_QUEUES])
        return fail("%s has no combined queues, so AF_XDP can use only one core on it", name);
    choose_queues(settings, queues);
    settings[LINK_PAUSE_NEGOTIATED] = settings[LINK_PAUSE_RECEIVED] = settings[LINK_PAUSE_SENT] = 0;
    settings[LINK_MTU] = mtu;
    settings[LINK_WITHOUT_IPV6] = true;
    settings[LINK_FLAGS] |= IFF_UP | IFF_ALLMULTI | (promiscuous ? IFF_PROMISC : 0);
    return link_record(name, NULL) && link_settings_write(name, settings);
}
