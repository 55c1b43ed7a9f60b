#include "devices.h"

#include <linux/if_ether.h>
#include <linux/if_tunnel.h>
#include <linux/ip6_tunnel.h>

#include "common/mac.h"
#include "netlink.h"
#include "packet/encapsulation.h"

enum { DEVICES_MAX = SIDE_COUNT * (VLANS_MAX + 1), OUTER_TTL = 64 };

static char made[DEVICES_MAX][IFNAMSIZ];
static size_t made_count;

struct new_link {
    const char *name, *kind;
    struct nl_msg *message;
    struct nlattr *info, *data;
};

static struct new_link begin(const char *name, int mtu)
{
    struct nl_msg *message = nlmsg_alloc_simple(RTM_NEWLINK, NLM_F_CREATE | NLM_F_EXCL);
    nlmsg_append(message, &(struct ifinfomsg){0}, sizeof(struct ifinfomsg), NLMSG_ALIGNTO);
    nla_put_string(message, IFLA_IFNAME, name);
    nla_put_u32(message, IFLA_MTU, (uint32_t)mtu);
    return (struct new_link){.name = name, .message = message};
}

/* The attributes that follow are that kind's own. */
static void set_kind(struct new_link *link, const char *kind)
{
    link->kind = kind;
    link->info = nla_nest_start(link->message, IFLA_LINKINFO);
    nla_put_string(link->message, IFLA_INFO_KIND, kind);
    link->data = nla_nest_start(link->message, IFLA_INFO_DATA);
}

static bool create(struct new_link *link)
{
    nla_nest_end(link->message, link->data);
    nla_nest_end(link->message, link->info);
    int result = nl_send_sync(netlink_socket(), link->message);
    if (result == -NLE_OPNOTSUPP)
        return fail_unsupported("the DUT's kernel has no %s devices", link->kind);
    if (!netlink_checked(result, "make the device", link->name))
        return false;
    if (made_count < DEVICES_MAX)
        snprintf(made[made_count++], IFNAMSIZ, "%s", link->name);
    return true;
}

/* An "outer" tag is 802.1ad's. */
json_t *op_vlan(const struct message *request)
{
    const char *name, *parent_name;
    int id, outer, mtu;
    if (!unpack(request->body, "{s:s, s:s, s:i, s:b, s:i}", "name", &name, "parent", &parent_name,
                "id", &id, "outer", &outer, "mtu", &mtu))
        return NULL;
    AUTO_LINK struct rtnl_link *parent = netlink_link(parent_name);
    if (!parent)
        return NULL;
    struct new_link link = begin(name, mtu);
    nla_put_u32(link.message, IFLA_LINK, (uint32_t)rtnl_link_get_ifindex(parent));
    set_kind(&link, "vlan");
    nla_put_u16(link.message, IFLA_VLAN_ID, (uint16_t)id);
    nla_put_u16(link.message, IFLA_VLAN_PROTOCOL, htobe16(outer ? ETH_P_8021AD : ETH_P_8021Q));
    return result_of(create(&link));
}

/* The attributes of each kind of device, for IPv4 and for IPv6; 0 for one that it has not. */
static const struct device_kind {
    const char *name;
    int local, remote, id, ttl, flags;
} device_kinds[TUNNEL_COUNT][2] = {
    [TUNNEL_VXLAN] = {{"vxlan", IFLA_VXLAN_LOCAL, IFLA_VXLAN_GROUP, .id = IFLA_VXLAN_ID},
                      {"vxlan", IFLA_VXLAN_LOCAL6, IFLA_VXLAN_GROUP6, .id = IFLA_VXLAN_ID}},
    [TUNNEL_GENEVE] = {{"geneve", .remote = IFLA_GENEVE_REMOTE, .id = IFLA_GENEVE_ID},
                       {"geneve", .remote = IFLA_GENEVE_REMOTE6, .id = IFLA_GENEVE_ID}},
    [TUNNEL_GRE] = {{"gre", IFLA_GRE_LOCAL, IFLA_GRE_REMOTE, .ttl = IFLA_GRE_TTL},
                    {"ip6gre", IFLA_GRE_LOCAL, IFLA_GRE_REMOTE, 0, IFLA_GRE_TTL, IFLA_GRE_FLAGS}},
    [TUNNEL_IPIP] = {{"ipip", IFLA_IPTUN_LOCAL, IFLA_IPTUN_REMOTE, .ttl = IFLA_IPTUN_TTL},
                     {"ip6tnl", IFLA_IPTUN_LOCAL, IFLA_IPTUN_REMOTE, 0, IFLA_IPTUN_TTL,
                      IFLA_IPTUN_FLAGS}},
};

static void put_tunnel(struct nl_msg *message, const struct device_kind *kind,
                       const struct encapsulation *tunnel, int family, bool incoming)
{
    const int bytes = (int)family_bits(family) / 8;
    if (kind->local)
        nla_put(message, kind->local, bytes, incoming ? &tunnel->destination : &tunnel->source);
    nla_put(message, kind->remote, bytes, incoming ? &tunnel->source : &tunnel->destination);
    if (kind->id)
        nla_put_u32(message, kind->id, tunnel->id);
    if (kind->ttl)
        nla_put_u8(message, kind->ttl, OUTER_TTL);
    if (kind->flags) /* or each frame gets a destination option too */
        nla_put_u32(message, kind->flags, IP6_TNL_F_IGN_ENCAP_LIMIT);
    if (tunnel->tunnel == TUNNEL_VXLAN) {
        nla_put_u16(message, IFLA_VXLAN_PORT, htobe16(VXLAN_PORT));
        nla_put_u8(message, IFLA_VXLAN_LEARNING, false);
    }
}

/* The device that sends frames in that "encapsulation", or takes them in if it is "incoming". */
json_t *op_tunnel(const struct message *request)
{
    const char *name, *mac_text;
    int family, incoming, mtu;
    json_t *packed;
    struct encapsulation tunnel;
    struct ether_addr mac;
    if (!unpack(request->body, "{s:s, s:i, s:o, s:b, s:s, s:i}", "name", &name, "family", &family,
                "encapsulation", &packed, "incoming", &incoming, "mac", &mac_text, "mtu", &mtu) ||
        !encapsulation_unpack(packed, family, &tunnel) || !parse_mac(mac_text, &mac))
        return NULL;
    const struct device_kind *kind = &device_kinds[tunnel.tunnel][family == 6];
    if (!kind->name)
        return result_of(fail("%s has no device", tunnel_names[tunnel.tunnel]));
    struct new_link link = begin(name, mtu);
    if (tunnel_has_ethernet(tunnel.tunnel))
        nla_put(link.message, IFLA_ADDRESS, sizeof mac, &mac);
    set_kind(&link, kind->name);
    put_tunnel(link.message, kind, &tunnel, family, incoming);
    return result_of(create(&link));
}

void devices_remove(void)
{
    while (made_count) {
        AUTO_LINK struct rtnl_link *link = netlink_link(made[--made_count]);
        if (link)
            rtnl_link_delete(netlink_socket(), link);
    }
}
