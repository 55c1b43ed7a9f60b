/* Makes, configures and removes links. */
#include <linux/if.h>
#include <netlink/route/addr.h>
#include <netlink/route/link/veth.h>

#include "netlink.h"
#include "operations.h"

static bool describe_end(struct rtnl_link *link, const char *name, const char *mac, int mtu)
{
    struct nl_addr *address;
    if (!netlink_checked(nl_addr_parse(mac, AF_LLC, &address), "read the address", mac))
        return false;
    rtnl_link_set_addr(link, address);
    nl_addr_put(address);
    rtnl_link_set_name(link, name);
    rtnl_link_set_mtu(link, (unsigned)mtu);
    rtnl_link_set_num_rx_queues(link, 1);
    rtnl_link_set_num_tx_queues(link, 1);
    return true;
}

bool pair_make(const char *name, const char *mac, const char *peer_name, const char *peer_mac,
               int mtu, int peer_pid)
{
    AUTO_LINK struct rtnl_link *link = rtnl_link_veth_alloc();
    AUTO_LINK struct rtnl_link *peer = rtnl_link_veth_get_peer(link);
    rtnl_link_set_ns_pid(peer, peer_pid);
    return describe_end(link, name, mac, mtu) && describe_end(peer, peer_name, peer_mac, mtu) &&
           netlink_checked(rtnl_link_add(netlink_socket(), link, NLM_F_CREATE | NLM_F_EXCL),
                           "make the veth pair", name);
}

/* A veth pair whose other end, of the same name, is in the namespace of process `peer_pid`. */
json_t *op_pair(const struct message *request)
{
    const char *name, *mac, *peer_mac;
    int mtu, peer_pid;
    if (!unpack(request->body, "{s:s, s:s, s:s, s:i, s:i}", "name", &name, "mac", &mac, "peer_mac",
                &peer_mac, "mtu", &mtu, "peer_pid", &peer_pid))
        return NULL;
    return result_of(pair_make(name, mac, name, peer_mac, mtu, peer_pid));
}

static bool bring_up(struct rtnl_link *link)
{
    const char *name = rtnl_link_get_name(link);
    AUTO_LINK struct rtnl_link *change = rtnl_link_alloc();
    rtnl_link_set_flags(change, IFF_UP);
    if (!netlink_checked(rtnl_link_change(netlink_socket(), link, change, 0), "bring up", name))
        return false;
    AUTO_LINK struct rtnl_link *changed = netlink_link(name);
    return changed && (rtnl_link_get_flags(changed) & IFF_UP || fail("link %s stays down", name));
}

bool link_raise(const char *name)
{
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    return link && bring_up(link);
}

static bool add_address(struct rtnl_link *link, const char *text, int family)
{
    struct prefix prefix;
    if (!prefix_parse(text, family, &prefix))
        return false;
    struct nl_addr *local = netlink_address(&prefix, family);
    struct rtnl_addr *address = rtnl_addr_alloc();
    rtnl_addr_set_local(address, local);
    rtnl_addr_set_ifindex(address, rtnl_link_get_ifindex(link));
    if (family == 6)
        rtnl_addr_set_flags(address, IFA_F_NODAD);
    int result = rtnl_addr_add(netlink_socket(), address, NLM_F_EXCL);
    rtnl_addr_put(address);
    nl_addr_put(local);
    return netlink_checked(result, "add the address", text);
}

/* Brings a link up and gives it an address. */
json_t *op_link(const struct message *request)
{
    const char *name, *address = NULL;
    int family = 4;
    if (!unpack(request->body, "{s:s, s?s, s?i}", "name", &name, "address", &address, "family",
                &family))
        return NULL;
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    return result_of(link && bring_up(link) && (!address || add_address(link, address, family)));
}

/* Its routes go with it, and are gone when this returns. */
json_t *op_unlink(const struct message *request)
{
    const char *name;
    if (!unpack(request->body, "{s:s}", "name", &name))
        return NULL;
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    return result_of(link &&
                     netlink_checked(rtnl_link_delete(netlink_socket(), link), "remove", name));
}
