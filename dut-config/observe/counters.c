/* Reads the counters that the kernel keeps anyway, so that counting adds nothing to the path being
 * measured. They are whole numbers, for the controller to subtract. */
#include <linux/pkt_sched.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/file.h"
#include "common/nic_statistics.h"
#include "common/stop.h"
#include "cpu_clock.h"
#include "cpu_events.h"
#include "link/namespace.h"
#include "link/netlink.h"
#include "observe.h"
#include "path/flower.h"
#include "path/forwarder.h"
#include "path/xdp.h"
#include "tables.h"

static void put(json_t *counters, const char *group, const char *name, uint64_t value)
{
    AUTO_FREE char *key = format_text("%s.%s", group, name);
    json_object_set_new(counters, key, json_integer((json_int_t)value));
}

static json_t *read_link(const char *name)
{
    static const struct {
        const char *name;
        rtnl_link_stat_id_t id;
    } statistics[] = {
        {"rx_packets", RTNL_LINK_RX_PACKETS},   {"tx_packets", RTNL_LINK_TX_PACKETS},
        {"rx_dropped", RTNL_LINK_RX_DROPPED},   {"tx_dropped", RTNL_LINK_TX_DROPPED},
        {"rx_missed", RTNL_LINK_RX_MISSED_ERR},
    };
    if (namespace_dut() == DUT_CABLED)
        json_decref(nic_statistics(name));
    AUTO_LINK struct rtnl_link *link = netlink_link(name);
    if (!link)
        return NULL;
    json_t *counters = json_object();
    for (size_t i = 0; i < COUNT_OF(statistics); i++)
        json_add_count(counters, statistics[i].name,
                       (int64_t)rtnl_link_get_stat(link, statistics[i].id));
    json_add_count(counters, "ifindex", rtnl_link_get_ifindex(link));
    return counters;
}

static bool await_nics(const json_t *names)
{
    int64_t delay_ns = 0;
    for (size_t i = 0; namespace_dut() == DUT_CABLED && i < json_array_size(names); i++) {
        int64_t own_ns = nic_statistics_delay_ns(json_string_value(json_array_get(names, i)) ?: "");
        delay_ns = MAX(delay_ns, own_ns);
    }
    return !delay_ns || pause_for(delay_ns);
}

static json_t *read_links(const json_t *names)
{
    json_auto_t *links = json_array();
    for (size_t i = 0; i < json_array_size(names); i++)
        if (json_array_append_new(links,
                                  read_link(json_string_value(json_array_get(names, i)) ?: "")))
            return NULL;
    return json_incref(links);
}

/* A root qdisc's counts include those of its children. */
static int take_qdisc(struct nl_msg *message, void *links)
{
    const struct tcmsg *qdisc = nlmsg_data(nlmsg_hdr(message));
    struct tc_stats stats = {0};
    if (!nla_memcpy(&stats, nlmsg_find_attr(nlmsg_hdr(message), sizeof *qdisc, TCA_STATS),
                    sizeof stats))
        return NL_OK;
    size_t i;
    json_t *link;
    json_array_foreach(links, i, link) {
        if (json_get_count(link, "ifindex") != qdisc->tcm_ifindex)
            continue;
        if (qdisc->tcm_parent == TC_H_INGRESS)
            json_add_count(link, "ingress_qdisc_drops", stats.drops);
        if (qdisc->tcm_parent != TC_H_ROOT)
            continue;
        json_add_count(link, "qdisc_drops", stats.drops);
        json_add_count(link, "qdisc_overlimits", stats.overlimits);
        json_add_count(link, "qdisc_backlog", stats.qlen);
    }
    return NL_OK;
}

/* Pairs of lines: "Group: Name Name ...", then "Group: 1 2 ...". */
static void read_ipv4_table(json_t *counters, const char *path)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    for (char *rest = text; rest;) {
        char *names = strsep(&rest, "\n"), *values = strsep(&rest, "\n");
        const char *group = strsep(&names, ":");
        strsep(&values, ":");
        while (names && values) {
            const char *name = strsep(&names, " "), *value = strsep(&values, " ");
            if (*name && (strncmp(group, "Ip", 2) == 0 || strcmp(name, "IPReversePathFilter") == 0))
                put(counters, "ip", name, strtoull(value, NULL, 10));
        }
    }
}

/* Lines of "Ip6Name 1". */
static void read_ipv6_table(json_t *counters)
{
    AUTO_FREE char *text = file_read_text("/proc/net/snmp6");
    for (char *rest = text; rest;) {
        char *value = strsep(&rest, "\n");
        const char *name = strsep(&value, " \t");
        if (value && strncmp(name, "Ip6", 3) == 0)
            put(counters, "ip", name + 3, strtoull(value, NULL, 10));
    }
}

/* "links" names them. With no "family", nothing else is read. With "after_frames" it first
 * waits for NICs that send their counters in their own time. */
json_t *op_counters(const struct message *request)
{
    int family = 0;
    json_t *names, *threads = NULL;
    if (!unpack(request->body, "{s:o, s?i, s?o}", "links", &names, "family", &family, "threads",
                &threads) ||
        (json_is_true(json_object_get(request->body, "after_frames")) && !await_nics(names)))
        return NULL;
    json_t *counters = json_pack("{s:o}", "links", read_links(names));
    if (!counters || !family)
        return counters;
    netlink_dump(NETLINK_ROUTE, RTM_GETQDISC, AF_UNSPEC, take_qdisc,
                 json_object_get(counters, "links"));
    if (family == 4) {
        read_ipv4_table(counters, "/proc/net/snmp");
        read_ipv4_table(counters, "/proc/net/netstat");
    } else {
        read_ipv6_table(counters);
    }
    tables_read(counters, family);
    tables_count_unresolved(counters, family);
    xdp_count(counters);
    flower_count(counters);
    put(counters, "cpu", "busy_ns", (uint64_t)cpu_clock_busy_ns(threads));
    cpu_events_read(counters, threads, json_is_true(json_object_get(request->body, "software")));
    if (forwarder_count(counters))
        return counters;
    json_decref(counters);
    return NULL;
}
