#include "tables.h"

#include <linux/neighbour.h>
#include <linux/netfilter/nfnetlink.h>
#include <linux/netfilter/nfnetlink_conntrack.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "link/netlink.h"

/* A file of /proc/net/stat has a line of names, then one of hexadecimal counts for each CPU. */
static void add_stat_column(json_t *counters, const char *group, const char *file, const char *name)
{
    AUTO_FREE char *text = file ? format_text("%s", file) : NULL;
    char *rest = text, *names = strsep(&rest, "\n"), *place = NULL;
    size_t column = 0;
    const char *word = names ? strtok_r(names, " ", &place) : NULL;
    for (; word && strcmp(word, name) != 0; word = strtok_r(NULL, " ", &place))
        column++;
    AUTO_FREE char *key = format_text("%s.%s", group, name);
    while (word && rest) {
        char *next = strsep(&rest, "\n");
        for (size_t i = 0; i < column; i++)
            (void)strtoull(next, &next, 16);
        json_add_count(counters, key, (int64_t)strtoull(next, NULL, 16));
        if (strcmp(name, "entries") == 0) /* each line has the whole table's */
            break;
    }
}

/* The cache's other settings and its statistics outlived it, and mean nothing now. */
bool tables_have_route_cache(void)
{
    return access("/proc/sys/net/ipv4/rt_cache_rebuild_count", F_OK) == 0;
}

bool tables_flush_route_cache(void)
{
    return !tables_have_route_cache() || file_write_text("0", "/proc/sys/net/ipv4/route/flush");
}

static void read_route_cache(json_t *counters)
{
    static const char *const columns[] = {"entries",  "in_hit",     "in_slow_tot",    "in_no_route",
                                          "gc_total", "gc_ignored", "gc_dst_overflow"};
    AUTO_FREE char *file = file_read_text("/proc/net/stat/rt_cache");
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        add_stat_column(counters, "route_cache", file, columns[i]);
    AUTO_FREE char *limit = file_read_text("/proc/sys/net/ipv4/route/max_size");
    if (limit)
        json_add_count(counters, "route_cache.limit", atol(limit));
}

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
    AUTO_FREE char *file = file_read_text("/proc/net/stat/%s_cache", family == 4 ? "arp" : "ndisc");
    add_stat_column(counters, "neighbor", file, "unresolved_discards");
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
    if (family == 4 && tables_have_route_cache())
        read_route_cache(counters);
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
