#include "tables.h"

#include <linux/neighbour.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <stdlib.h>

#include "common/file.h"
#include "link/netlink.h"

/* The first message describes the table; the others, only a link's timers. */
static int take_neighbor_table(struct nl_msg *message, void *counters)
{
    struct nlattr *attributes[NDTA_MAX + 1];
    if (nlmsg_parse(nlmsg_hdr(message), sizeof(struct ndtmsg), attributes, NDTA_MAX, NULL) < 0 ||
        !attributes[NDTA_CONFIG] || !attributes[NDTA_STATS] || !attributes[NDTA_THRESH3])
        return NL_OK;
    struct ndt_config config = {0};
    struct ndt_stats stats = {0};
    nla_memcpy(&config, attributes[NDTA_CONFIG], sizeof config);
    nla_memcpy(&stats, attributes[NDTA_STATS], sizeof stats);
    json_add_count(counters, "neighbor.entries", config.ndtc_entries);
    json_add_count(counters, "neighbor.limit", nla_get_u32(attributes[NDTA_THRESH3]));
    json_add_count(counters, "neighbor.res_failed", (int64_t)stats.ndts_res_failed);
    if (nla_len(attributes[NDTA_STATS]) >= (int)sizeof stats) /* from Linux 4.3 */
        json_add_count(counters, "neighbor.table_fulls", (int64_t)stats.ndts_table_fulls);
    return NL_OK;
}

static int take_neighbor(struct nl_msg *message, void *counters)
{
    const struct ndmsg *neighbor = nlmsg_data(nlmsg_hdr(message));
    json_add_count(counters, "neighbor.unresolved",
                   (neighbor->ndm_state & (NUD_INCOMPLETE | NUD_FAILED)) != 0);
    return NL_OK;
}

void tables_count_unresolved(json_t *counters, int family)
{
    netlink_dump(NETLINK_ROUTE, RTM_GETNEIGH, socket_family(family), take_neighbor, counters);
}

/* There is a message for each CPU. */
static int take_conntrack_stats(struct nl_msg *message, void *counters)
{
    struct nlattr *attributes[CTA_STATS_MAX + 1];
    if (nlmsg_parse(nlmsg_hdr(message), sizeof(struct nfgenmsg), attributes, CTA_STATS_MAX, NULL) <
            0 ||
        !attributes[CTA_STATS_DROP] || !attributes[CTA_STATS_EARLY_DROP])
        return NL_OK;
    json_add_count(counters, "conntrack.drop", be32toh(nla_get_u32(attributes[CTA_STATS_DROP])));
    json_add_count(counters, "conntrack.early_drop",
                   be32toh(nla_get_u32(attributes[CTA_STATS_EARLY_DROP])));
    return NL_OK;
}

void tables_read(json_t *counters, int family)
{
    netlink_dump(NETLINK_ROUTE, RTM_GETNEIGHTBL, socket_family(family), take_neighbor_table,
                 counters);
    AUTO_FREE char *entries = file_read_text("/proc/sys/net/netfilter/nf_conntrack_count");
    AUTO_FREE char *limit = file_read_text("/proc/sys/net/netfilter/nf_conntrack_max");
    if (!entries || !limit)
        return;
    json_add_count(counters, "conntrack.entries", atol(entries));
    json_add_count(counters, "conntrack.limit", atol(limit));
    static _Atomic bool has_tracked; /* asking would load a module, so not before that */
    if (atol(entries))
        has_tracked = true;
    if (has_tracked)
        netlink_dump(NETLINK_NETFILTER, NFNL_SUBSYS_CTNETLINK << 8 | IPCTNL_MSG_CT_GET_STATS_CPU,
                     AF_UNSPEC, take_conntrack_stats, counters);
}
