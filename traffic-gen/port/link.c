#include "link.h"

#include <bpf/libbpf.h>
#include <errno.h>
#include <linux/ethtool.h>
#include <linux/if_link.h>
#include <netlink/route/link.h>

#include "common/ethtool.h"
#include "common/file.h"
#include "common/interface.h"
#include "common/journal.h"
#include "common/link_snapshot.h"
#include "common/nic_statistics.h"

/* A virtual link claims a speed that means nothing. */
static uint32_t speed_mbps(const char *name)
{
    struct ethtool_cmd modes = {.cmd = ETHTOOL_GSET};
    struct interface hardware;
    bool known = interface_read(name, &hardware) && *hardware.bus &&
                 interface_ethtool(name, &modes) &&
                 ethtool_cmd_speed(&modes) != (uint32_t)SPEED_UNKNOWN;
    return known ? ethtool_cmd_speed(&modes) : 0;
}

/* A link that has just been brought up counts as running until the kernel has looked at it. */
static bool has_carrier(const char *name)
{
    struct ethtool_value carrier = {.cmd = ETHTOOL_GLINK};
    struct interface link;
    return (!interface_ethtool(name, &carrier) || carrier.data) && interface_read(name, &link) &&
           link.flags & IFF_RUNNING;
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

struct link_counts link_count(const char *name)
{
    struct nl_sock *socket = nl_socket_alloc();
    struct rtnl_link *link = NULL;
    struct link_counts counts = {0};
    json_decref(nic_statistics(name)); /* which makes the driver fetch them */
    if (nl_connect(socket, NETLINK_ROUTE) == 0 &&
        rtnl_link_get_kernel(socket, 0, name, &link) == 0) {
        counts.missed = rtnl_link_get_stat(link, RTNL_LINK_RX_MISSED_ERR) +
                        rtnl_link_get_stat(link, RTNL_LINK_RX_CRC_ERR);
        rtnl_link_get_carrier_changes(link, &counts.carrier_changes);
    }
    rtnl_link_put(link);
    nl_socket_free(socket);
    return counts;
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

/* A queue without a socket would give its frames to the kernel. */
static bool set_queues(const char *name, unsigned queues)
{
    struct ethtool_channels channels = {.cmd = ETHTOOL_GCHANNELS};
    interface_ethtool(name, &channels);
    if (queues > 1 && !channels.combined_count)
        return fail("%s has no combined queues, so AF_XDP can use only one core on it", name);
    return ethtool_set_queues(name, queues) ||
           fail(
               "%s; see 'ethtool -l', and clear any RSS table or flow rule that names other queues",
               failure_message());
}

bool link_take(const char *name, unsigned mtu, unsigned queues, bool promiscuous)
{
    unsigned flags = IFF_UP | IFF_ALLMULTI | (promiscuous ? IFF_PROMISC : 0);
    if (!journal_record("link", link_snapshot(name)) || !set_queues(name, queues))
        return false;
    ethtool_refuse_pause_frames(name);
    return interface_set_mtu(name, mtu) &&
           (file_write_text("1", "/proc/sys/net/ipv6/conf/%s/disable_ipv6", name) ||
            errno == ENOENT) &&
           interface_set_flags(name, flags, flags);
}

/* The AF_XDP driver's program outlives a process that is killed. */
bool link_give_back(const json_t *snapshot)
{
    char name[IF_NAMESIZE];
    if (link_find(snapshot, name) && xdp_mode(name))
        bpf_xdp_detach((int)if_nametoindex(name), xdp_mode(name), NULL);
    return link_restore(snapshot);
}
