#include "links.h"

#include <net/if.h>
/* After that one, or the two collide. */
#include <linux/if.h>
#include <netlink/route/addr.h>
#include <netlink/route/link/veth.h>
#include <netlink/route/neighbour.h>

#include "common/ethtool.h"
#include "common/interface.h"
#include "common/stop.h"
#include "namespace.h"
#include "netlink.h"

#define CARRIER_TIMEOUT_NS (10 * SECOND_NS)
#define LOOK_NS (20 * MILLISECOND_NS)

static bool describe_end(struct rtnl_link *link, const char *name, const char *mac, int mtu)
{
    AUTO_ADDRESS struct nl_addr *address = netlink_mac(mac);
    if (!address)
        return false;
    rtnl_link_set_addr(link, address);
    rtnl_link_set_name(link, name);
    rtnl_link_set_mtu(link, (unsigned)mtu);
    if (namespace_dut() == DUT_GUEST) /* with one CPU it gets one queue; Linux 3.5 would refuse */
        return true;
    rtnl_link_set_num_rx_queues(link, 1);
    rtnl_link_set_num_tx_queues(link, 1);
    return true;
}

/* Until Linux 3.9, NLA_F_NESTED on an outer attribute made its type an unknown one. */
static int add_link(struct rtnl_link *link)
{
    struct nl_msg *request;
    int result = rtnl_link_build_add_request(link, NLM_F_CREATE | NLM_F_EXCL, &request), left;
    if (result < 0)
        return result;
    struct nlattr *attribute;
    nlmsg_for_each_attr(attribute, nlmsg_hdr(request), sizeof(struct ifinfomsg), left)
        attribute->nla_type &= (uint16_t)~NLA_F_NESTED;
    return nl_send_sync(netlink_socket(), request);
}

bool pair_make(const char *name, const char *mac, const char *peer_name, const char *peer_mac,
               int mtu, int peer_pid)
{
    AUTO_LINK struct rtnl_link *link = rtnl_link_veth_alloc();
    AUTO_LINK struct rtnl_link *peer = rtnl_link_veth_get_peer(link);
    rtnl_link_set_ns_pid(peer, peer_pid);
    return describe_end(link, name, mac, mtu) && describe_end(peer, peer_name, peer_mac, mtu) &&
           netlink_checked(add_link(link), "make the veth pair", name);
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

bool link_raise(const char *name)
{
    return interface_set_flags(name, IFF_UP, IFF_UP);
}

static bool add_address(struct rtnl_link *link, const char *text, int family)
{
    struct prefix prefix;
    if (!prefix_parse(text, family, &prefix))
        return false;
    AUTO_ADDRESS struct nl_addr *local = netlink_address(&prefix, family);
    struct rtnl_addr *address = rtnl_addr_alloc();
    rtnl_addr_set_local(address, local);
    rtnl_addr_set_ifindex(address, rtnl_link_get_ifindex(link));
    if (family == 6)
        rtnl_addr_set_flags(address, IFA_F_NODAD);
    int result = rtnl_addr_add(netlink_socket(), address, NLM_F_EXCL);
    rtnl_addr_put(address);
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
    return result_of(link && link_raise(name) && (!address || add_address(link, address, family)));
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

/* A link that has just lost its carrier is still "running" until the kernel has looked at it. */
static bool all_links_work(uint32_t *carrier_changes)
{
    *carrier_changes = 0;
    struct nl_cache *links = NULL;
    bool working = rtnl_link_alloc_cache(netlink_socket(), AF_UNSPEC, &links) == 0;
    for (struct nl_object *item = working ? nl_cache_get_first(links) : NULL; item;
         item = nl_cache_get_next(item)) {
        struct rtnl_link *link = (struct rtnl_link *)item;
        const char *name = rtnl_link_get_name(link);
        bool is_ours =
            !namespace_is_shared() || strcmp(name, "in") == 0 || strcmp(name, "out") == 0;
        unsigned flags = rtnl_link_get_flags(link); /* IFLA_CARRIER came with Linux 3.9 */
        working &= !is_ours || !(flags & IFF_UP) || (flags & IFF_RUNNING && flags & IFF_LOWER_UP);
        uint32_t changes = 0;
        rtnl_link_get_carrier_changes(link, &changes);
        /* Not a script's bridge, or a link that stands in for a ruleset's other port. */
        const char *kind = rtnl_link_get_type(link);
        bool is_port = is_ours && flags & IFF_UP && (!kind || strcmp(kind, "veth") == 0);
        *carrier_changes += is_port ? changes : 0;
    }
    nl_cache_free(links);
    return working;
}

/* Waits until the kernel has noticed each link's carrier, which can take it a second. Only then
 * does IPv6 add the link's own routes. Replies with the "carrier_changes" so far. */
json_t *op_await_carrier(const struct message *request)
{
    (void)request;
    uint32_t changes;
    for (int64_t end_ns = now_ns() + CARRIER_TIMEOUT_NS; now_ns() < end_ns && pause_for(LOOK_NS);)
        if (all_links_work(&changes))
            return json_pack("{s:I}", "carrier_changes", (json_int_t)changes);
    return result_of(fail("a link has no carrier"));
}

/* A new, permanent entry in the neighbor table. */
json_t *op_neighbor(const struct message *request)
{
    const char *name, *text, *mac;
    int family;
    struct prefix prefix;
    if (!unpack(request->body, "{s:s, s:i, s:s, s:s}", "name", &name, "family", &family, "address",
                &text, "mac", &mac) ||
        !prefix_parse(text, family, &prefix))
        return NULL;
    AUTO_ADDRESS struct nl_addr *address = netlink_address(&prefix, family);
    AUTO_ADDRESS struct nl_addr *link_address = netlink_mac(mac);
    if (!link_address)
        return NULL;
    struct rtnl_neigh *neighbor = rtnl_neigh_alloc();
    rtnl_neigh_set_ifindex(neighbor, (int)if_nametoindex(name));
    rtnl_neigh_set_dst(neighbor, address);
    rtnl_neigh_set_lladdr(neighbor, link_address);
    rtnl_neigh_set_state(neighbor, NUD_PERMANENT);
    rtnl_neigh_delete(netlink_socket(), neighbor, 0);
    int result = rtnl_neigh_add(netlink_socket(), neighbor, NLM_F_CREATE | NLM_F_REPLACE);
    rtnl_neigh_put(neighbor);
    return result_of(netlink_checked(result, "add the neighbor", text));
}

/* "settings" maps names to whole numbers. */
json_t *op_ethtool(const struct message *request)
{
    const char *link, *name;
    json_t *settings, *value;
    if (!unpack(request->body, "{s:s, s:o}", "name", &link, "settings", &settings))
        return NULL;
    json_object_foreach(settings, name, value)
        if (!ethtool_set(link, name, (unsigned)json_integer_value(value)))
            return NULL;
    return json_object();
}
