#include "open.h"

#include <rte_version.h>

#include "common/clock.h"
#include "common/journal.h"
#include "common/memory.h"
#include "common/stop.h"
#include "port/device.h"
#include "port/eal.h"
#include "port/huge_pages.h"
#include "port/setup.h"
#include "port/topology.h"

#define LINK_TIMEOUT_NS (20 * SECOND_NS) /* 10GBASE-T can take half of that */
enum { DRIVER_BYTES = 16 << 20 };        /* on each node, for the tables of DPDK and its drivers */

static bool is_named_earlier(const struct tester *tester, const struct port *port)
{
    for (const struct port *other = tester->ports; other < port; other++)
        if (port_is_physical(port) && other->nic && strcmp(port->name, other->name) == 0)
            return true;
    return false;
}

static bool find_ports(struct tester *tester, const json_t *ports, unsigned frame_bytes,
                       json_t *pci_addresses)
{
    if (json_array_size(ports) - 1 >= PORTS_MAX || frame_bytes > FRAME_BYTES_MAX)
        return fail("a tester has 1 to %d ports, for frames of up to %d bytes", PORTS_MAX,
                    FRAME_BYTES_MAX);
    while (tester->port_count < json_array_size(ports)) {
        const json_t *description = json_array_get(ports, tester->port_count);
        struct port *port = &tester->ports[tester->port_count++];
        if (!port_find(port, description, frame_bytes))
            return false;
        if (is_named_earlier(tester, port))
            return fail("port '%s' is named twice", port->name);
        if (port_uses_dma(port))
            json_array_append_new(pci_addresses, json_string(port->name));
    }
    return true;
}

/* A stream's pools lie with the port that it is first sent from, which can be either of two. DPDK
 * keeps its own tables with the first core, and aborts if that node has no memory. */
static void plan_memory(const struct tester *tester, struct eal_needs *needs)
{
    size_t queues[RTE_MAX_NUMA_NODES] = {0}, streams[RTE_MAX_NUMA_NODES] = {0};
    int home = topology_node_of_cpu(json_array_get(needs->cpus, 0));
    for (size_t i = 0; i < tester->port_count; i++) {
        const struct port *port = &tester->ports[i];
        int node =
            (port->nic == NIC_DPDK && port->node >= 0 ? port->node : home) % RTE_MAX_NUMA_NODES;
        queues[node] += port->queues * device_queue_bytes(port);
        if (i < SIDE_COUNT)
            streams[node] = port->queues * TRIAL_STREAMS_MAX * stream_pool_bytes(port->frame_bytes);
    }
    for (int node = 0; node < RTE_MAX_NUMA_NODES; node++)
        if (queues[node] || node == home)
            needs->megabytes[node] =
                RTE_ALIGN_CEIL(DRIVER_BYTES + queues[node] + streams[node], RTE_PGSIZE_2M) >> 20;
}

static bool start_dpdk(const struct eal_needs *needs)
{
    bool started = true;
    for (int node = 0; started && node < RTE_MAX_NUMA_NODES; node++)
        started = !needs->megabytes[node] || huge_pages_reserve(node, needs->megabytes[node]);
    started = started && eal_start(needs);
    return journal_undo("pages") && started;
}

static bool for_each_port(struct tester *tester, bool (*step)(struct port *port))
{
    for (size_t i = 0; i < tester->port_count; i++)
        if (!step(&tester->ports[i]))
            return false;
    return true;
}

static bool take_ports(struct tester *tester, const struct eal_needs *needs)
{
    for (size_t i = 0; i < tester->port_count; i++)
        if (!port_check(&tester->ports[i], needs->pci_addresses))
            return false;
    return for_each_port(tester, port_take) && start_dpdk(needs) &&
           for_each_port(tester, port_open);
}

static bool start(struct tester *tester, struct eal_needs *needs)
{
    bool takes_nics = false;
    tester->worker_count = json_array_size(needs->cpus);
    for (size_t i = 0; i < tester->port_count; i++) {
        tester->ports[i].queues = (uint16_t)tester->worker_count;
        takes_nics |= port_is_physical(&tester->ports[i]);
    }
    if (json_array_size(needs->pci_addresses))
        plan_memory(tester, needs);
    topology_prefer(tester->ports[SIDE_IN].node);
    bool started = (!takes_nics || journal_lock()) && take_ports(tester, needs);
    journal_unlock();
    return started;
}

static bool links_are_up(const void *context)
{
    const struct tester *tester = context;
    for (size_t i = 0; i < tester->port_count; i++)
        if (!port_status(&tester->ports[i]).up)
            return fail_as(FAILURE_NO_LINK,
                           "port '%s' has no link; check its cable, and that the other end is up",
                           tester->ports[i].name);
    return true;
}

static void warn_about(const struct port *port, const json_t *cpus, json_t *warnings)
{
    for (size_t i = 0; port->node >= 0 && i < json_array_size(cpus); i++) {
        const json_t *cpu = json_array_get(cpus, i);
        if (topology_node_of_cpu(cpu) != port->node)
            json_array_append_new(warnings,
                                  json_sprintf("CPU %d is on NUMA node %d, and port %s on node %d",
                                               (int)json_integer_value(cpu),
                                               topology_node_of_cpu(cpu), port->name, port->node));
    }
    struct link_status status = port_status(port);
    if (port_is_physical(port) && status.speed_mbps && !status.knows_pause)
        json_array_append_new(
            warnings, json_sprintf("the driver of port %s cannot turn pause frames off, so turn "
                                   "them off at the DUT",
                                   port->name));
    if (status.pause)
        json_array_append_new(
            warnings,
            json_sprintf("port %s keeps pause frames on, so a DUT can slow the tester down",
                         port->name));
    if (port->nic == NIC_DPDK && port->queues > 1 && !port->rss)
        json_array_append_new(
            warnings,
            json_sprintf("port %s has no RSS, so one core may do all the receiving", port->name));
}

static json_t *describe(const struct tester *tester, const struct eal_needs *needs)
{
    json_t *ports = json_array(), *warnings = json_array();
    size_t megabytes = 0;
    for (size_t i = 0; i < tester->port_count; i++) {
        json_array_append_new(ports, port_describe(&tester->ports[i]));
        warn_about(&tester->ports[i], needs->cpus, warnings);
    }
    for (size_t node = 0; node < RTE_MAX_NUMA_NODES; node++)
        megabytes += needs->megabytes[node];
    return json_pack("{s:s, s:s, s:O, s:o, s:I, s:o}", "dpdk", rte_version(), "port",
                     tester->ports[0].kind->name, "cpus", needs->cpus, "ports", ports,
                     "huge_megabytes", (json_int_t)megabytes, "warnings", warnings);
}

static json_t *open_all(struct tester *tester, const json_t *request)
{
    unsigned frame_bytes;
    json_t *wish, *ports;
    json_int_t link_timeout_ns = LINK_TIMEOUT_NS;
    json_auto_t *pci_addresses = json_array();
    if (!unpack(request, "{s:o, s:i, s:o, s?I}", "cpus", &wish, "frame_bytes", &frame_bytes,
                "ports", &ports, "link_timeout_ns", &link_timeout_ns) ||
        !find_ports(tester, ports, frame_bytes, pci_addresses))
        return NULL;
    json_auto_t *cpus = topology_choose_cpus(wish, tester->ports[SIDE_IN].node, WORKERS_MAX);
    json_auto_t *drivers = json_array();
    for (size_t i = 0; i < tester->port_count; i++)
        if (tester->ports[i].kind->driver)
            json_array_append_new(drivers, json_string(tester->ports[i].kind->driver));
    json_auto_t *devargs = json_object();
    for (size_t i = 0; i < tester->port_count; i++)
        json_object_set(devargs, tester->ports[i].name,
                        json_object_get(json_array_get(ports, i), "devargs"));
    struct eal_needs needs = {
        .cpus = cpus, .pci_addresses = pci_addresses, .devargs = devargs, .drivers = drivers};
    bool open = cpus && start(tester, &needs) && keep_trying(links_are_up, tester, link_timeout_ns);
    return open ? describe(tester, &needs) : NULL;
}

json_t *open_tester(struct tester *tester, const json_t *request)
{
    if (eal_was_started()) {
        failure_set("the ports are open already");
        return NULL;
    }
    json_t *reply = open_all(tester, request);
    while (!reply && tester->port_count)
        port_close(&tester->ports[--tester->port_count]);
    return reply;
}
