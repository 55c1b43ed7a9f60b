#include "offload.h"

#include <linux/netfilter/nf_conntrack_common.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>

#include "common/ethtool.h"
#include "link/netlink.h"

enum { ROUTES_SAMPLED = 1000, FLOWS_SAMPLED = 100000 };

static int take_route(struct nl_msg *message, void *counts)
{
    const struct rtmsg *route = nlmsg_data(nlmsg_hdr(message));
    if (route->rtm_protocol == RTPROT_STATIC) {
        json_add_count(counts, "routes", 1);
        json_add_count(counts, "routes_in_hardware", !!(route->rtm_flags & RTM_F_OFFLOAD));
    }
    return json_get_count(counts, "routes") < ROUTES_SAMPLED ? NL_OK : NL_STOP;
}

static int take_flow(struct nl_msg *message, void *counts)
{
    struct nlattr *status =
        nlmsg_find_attr(nlmsg_hdr(message), sizeof(struct nfgenmsg), CTA_STATUS);
    uint32_t flags = status ? be32toh(nla_get_u32(status)) : 0;
    json_add_count(counts, "flows", 1);
    json_add_count(counts, "flows_in_flowtable", !!(flags & IPS_OFFLOAD));
    json_add_count(counts, "flows_in_hardware", !!(flags & IPS_HW_OFFLOAD));
    return json_get_count(counts, "flows") < FLOWS_SAMPLED ? NL_OK : NL_STOP;
}

/* Counts over the first routes and, if "flows" is true, the first tracked flows. */
json_t *op_offloads(const struct message *request)
{
    int family, flows;
    if (!unpack(request->body, "{s:i, s:b}", "family", &family, "flows", &flows))
        return NULL;
    json_t *counts = json_pack("{s:b}", "hw_tc_offload",
                               ethtool_feature_is_on("in", "hw-tc-offload") &&
                                   ethtool_feature_is_on("out", "hw-tc-offload"));
    netlink_dump(NETLINK_ROUTE, RTM_GETROUTE, socket_family(family), take_route, counts);
    if (flows)
        netlink_dump(NETLINK_NETFILTER, NFNL_SUBSYS_CTNETLINK << 8 | IPCTNL_MSG_CT_GET, AF_UNSPEC,
                     take_flow, counts);
    return counts;
}
