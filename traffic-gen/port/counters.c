#include "counters.h"

#include "common/memory.h"
#include "setup.h"

#define AT(member) offsetof(struct port_counters, member)

/* The xstats that rte_eth_stats leaves out. */
static const struct {
    const char *name;
    size_t offset;
} xstats_read[] = {
    /* mlx5. The first is what a congested bus costs. */
    {"rx_phy_discard_packets", AT(missed)},
    {"rx_phy_crc_errors", AT(missed)},
    {"tx_phy_discard_packets", AT(unsent)},
    {"tx_phy_errors", AT(unsent)},
    /* ENA's frames past an allowance were delayed or dropped, so they are a bound. */
    {"bw_in_allowance_exceeded", AT(missed)},
    {"bw_out_allowance_exceeded", AT(unsent)},
    {"pps_allowance_exceeded", AT(unsent)},
    {"conntrack_allowance_exceeded", AT(unsent)},
    /* ixgbe, i40e and ice. */
    {"tx_link_down_dropped", AT(unsent)},
    {"mac_local_errors", AT(link_faults)},
    {"mac_remote_errors", AT(link_faults)},
};

static void add_xstat(struct port_counters *counters, const char *name, uint64_t value)
{
    if (strcmp(name, "tx_phy_packets") == 0) /* mlx5 counts its opackets in software */
        counters->sent = value;
    for (size_t i = 0; i < COUNT_OF(xstats_read); i++)
        if (strcmp(name, xstats_read[i].name) == 0)
            *(uint64_t *)((char *)counters + xstats_read[i].offset) += value;
}

static void add_xstats(const struct port *port, struct port_counters *counters)
{
    int count = port->ethdev->xstats_get_names(port->id, NULL, 0);
    if (count <= 0)
        return;
    AUTO_FREE struct rte_eth_xstat_name *names = allocate((size_t)count, sizeof *names);
    AUTO_FREE struct rte_eth_xstat *xstats = allocate((size_t)count, sizeof *xstats);
    if (port->ethdev->xstats_get_names(port->id, names, (unsigned)count) != count ||
        port->ethdev->xstats_get(port->id, xstats, (unsigned)count) != count)
        return;
    for (int i = 0; i < count; i++)
        if (xstats[i].id < (uint64_t)count)
            add_xstat(counters, names[xstats[i].id].name, xstats[i].value);
}

/* DPDK's rx_nombuf is left out: it counts attempts to refill a ring, not frames. */
static struct port_counters read_basic(const struct port *port)
{
    struct rte_eth_stats stats;
    if (!port->kind->receives || port->ethdev->stats_get(port->id, &stats) != 0)
        return (struct port_counters){0};
    struct link_counts kernel =
        port->nic == NIC_KERNEL ? link_count(port->name) : (struct link_counts){0};
    uint64_t missed = stats.imissed + stats.ierrors + kernel.missed;
    return (struct port_counters){.missed = missed,
                                  .ring_missed = missed,
                                  .unsent = port->nic == NIC_DPDK ? stats.oerrors : 0,
                                  .sent = stats.opackets,
                                  .knows_sent = port->nic == NIC_DPDK,
                                  .link_faults = kernel.carrier_changes};
}

uint64_t port_ring_missed(const struct port *port)
{
    return read_basic(port).ring_missed;
}

struct port_counters port_counters_read(const struct port *port)
{
    struct port_counters counters = read_basic(port);
    counters.link = port_status(port);
    if (port->nic == NIC_DPDK)
        add_xstats(port, &counters);
    return counters;
}

/* A driver may clear its counters when the link resets. */
static uint64_t moved(uint64_t before, uint64_t after)
{
    return after > before ? after - before : 0;
}

void port_counters_report(const struct port *port, const struct port_counters *before,
                          uint64_t given, uint64_t returned, json_t *report)
{
    struct port_counters now = port_counters_read(port);
    uint64_t sent = moved(before->sent, now.sent), unsent = moved(before->unsent, now.unsent);
    if (now.knows_sent && sent >= returned) /* or else that counter lags */
        unsent = RTE_MAX(unsent, moved(sent, given));
    json_add_count(report, "missed", (int64_t)moved(before->missed, now.missed));
    json_add_count(report, "unsent", (int64_t)unsent);
    json_object_set_new(report, "link_lost",
                        json_boolean(!before->link.up || !now.link.up ||
                                     now.link.speed_mbps != before->link.speed_mbps ||
                                     now.link_faults != before->link_faults));
}
