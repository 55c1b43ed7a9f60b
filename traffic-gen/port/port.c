#include "port.h"

#include <stdlib.h>
#include <sys/socket.h>

#include <rte_cycles.h>

#include "capture_file.h"
#include "common/guard.h"
#include "common/mac.h"
#include "common/memory.h"
#include "device.h"
#include "packet/stamp.h"

#define FALLBACK_MAC "02:00:00:00:00:01" /* for a port that has none of its own */
#define ROOM_WAIT_S 100e-6 /* a NIC frees 32 slots of a full ring in 22 us at 1 Gbit/s */

/* A frame counts against its socket's send buffer while it waits in the DUT's ring. If that buffer
 * filled before the ring did, a slow DUT would hold the tester back and not drop frames. */
static bool enlarge_xdp_send_buffers(void)
{
    const int bytes = 64 << 20, descriptors_max = 1024;
    for (int descriptor = 0; descriptor < descriptors_max; descriptor++) {
        int domain;
        if (getsockopt(descriptor, SOL_SOCKET, SO_DOMAIN, &domain, &(socklen_t){sizeof domain}) ||
            domain != AF_XDP)
            continue;
        if (setsockopt(descriptor, SOL_SOCKET, SO_SNDBUFFORCE, &bytes, sizeof bytes))
            return fail("cannot enlarge an AF_XDP socket's send buffer: %m");
    }
    return true;
}

static bool open_virtual(struct port *port)
{
    return device_open_virtual(port, "");
}

static bool open_file(struct port *port)
{
    port->file = capture_file_create(port->name);
    return port->file;
}

/* A virtual link without a guard is one that a lab has made for us, and set up as it wants. */
static bool find_interface(struct port *port)
{
    struct link_hardware hardware;
    if (!link_hardware(port->name, &hardware))
        return false;
    if (!port->guarded && !*hardware.bus)
        return true;
    port->nic = NIC_KERNEL;
    port->node = pci_numa_node(hardware.bus);
    port->promiscuous =
        port->has_mac && memcmp(&port->identity.mac, &hardware.mac, sizeof hardware.mac) != 0;
    memcpy(port->driver, hardware.driver, sizeof port->driver);
    return true;
}

static bool open_interface(struct port *port)
{
    AUTO_FREE char *queues = format_text(",queue_count=%u", port->queues);
    return device_open_virtual(port, queues) && enlarge_xdp_send_buffers();
}

static bool find_pci(struct port *port)
{
    char address[PCI_ADDRESS_BYTES];
    if (!pci_find(port->name, address))
        return false;
    free(port->name);
    port->name = format_text("%s", address);
    port->nic = NIC_DPDK;
    port->node = pci_numa_node(address);
    return true;
}

/* A NIC's burst is no more than ixgbe receives in one call. */
static const struct port_kind kinds[] = {
    {"null", BATCH, .driver = "net_null", .arguments = "no-rx=1", .open = open_virtual},
    {"loop", BATCH, .receives = true, .driver = "net_ring", .arguments = "", .open = open_virtual},
    {"pcap", 1, .open = open_file},
    {"interface", 32, .receives = true, .driver = "net_af_xdp",
     .arguments = "busy_budget=0,iface=", .find = find_interface, .open = open_interface},
    {"vhost", 32, .receives = true, .sends_into_dut = true, .driver = "net_vhost",
     .arguments = "iface=", .open = open_virtual},
    {"pci", 32, .receives = true, .find = find_pci, .open = device_open_pci},
};

static bool blame(const struct port *port)
{
    return fail_context("%s port '%s'", port->kind->name, port->name);
}

bool port_find(struct port *port, const json_t *description, unsigned frame_bytes)
{
    const char *kind, *name = "", *mac = NULL;
    int guarded = false;
    if (!unpack(description, "{s:s, s?s, s?s, s?b}", "kind", &kind, "name", &name, "mac", &mac,
                "guard", &guarded))
        return false;
    *port = (struct port){.name = format_text("%s", name),
                          .frame_bytes = frame_bytes,
                          .guarded = guarded,
                          .has_mac = mac,
                          .node = -1};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i].name) == 0)
            port->kind = &kinds[i];
    if (!port->kind)
        return fail("unknown kind of port '%s'", kind);
    return (parse_mac(mac ? mac : FALLBACK_MAC, &port->identity.mac) &&
            (!port->kind->find || port->kind->find(port))) ||
           blame(port);
}

bool port_check(const struct port *port, const json_t *pci_addresses)
{
    if (port->nic == NIC_KERNEL)
        return ((!port->guarded || guard_check(port->name)) && link_check(port->name)) ||
               blame(port);
    return port->nic == NIC_NONE || pci_check(port->name, pci_addresses) || blame(port);
}

bool port_borrow(struct port *port)
{
    if (port->nic == NIC_KERNEL)
        return link_borrow(port->name, device_mtu(port), port->queues, port->promiscuous) ||
               blame(port);
    return port->nic == NIC_NONE || pci_borrow(port->name) || blame(port);
}

bool port_open(struct port *port)
{
    return port->kind->open(port) || (port->kind->open != open_file && blame(port));
}

void port_close(struct port *port)
{
    if (port->file)
        capture_file_close(port->file);
    else if (port->pools[0] && rte_eth_dev_stop(port->id) == 0)
        rte_eth_dev_close(port->id);
    free(port->name);
    *port = (struct port){0};
}

struct link_status port_status(const struct port *port)
{
    return port->nic == NIC_DPDK     ? device_status(port)
           : port->nic == NIC_KERNEL ? link_status(port->name)
                                     : (struct link_status){.up = true};
}

json_t *port_describe(const struct port *port)
{
    struct link_status status = port_status(port);
    json_t *offloads = json_array();
    if (port->fast_free)
        json_array_append_new(offloads, json_string("fast_free"));
    if (port->rss)
        json_array_append_new(offloads, json_string("rss"));
    return json_pack("{s:o, s:o, s:o, s:s?, s:o, s:o, s:i, s:b}", "mac",
                     json_mac(&port->identity.mac), "speed_mbps",
                     status.speed_mbps ? json_integer(status.speed_mbps) : json_null(), "numa_node",
                     port->node < 0 ? json_null() : json_integer(port->node), "driver",
                     *port->driver ? port->driver : port->kind->driver, "pause",
                     status.knows_pause ? json_boolean(status.pause) : json_null(), "offloads",
                     offloads, "queues", port->queues, "promiscuous", port->promiscuous);
}

bool port_take_addresses(struct port *port, size_t index, const struct space *space,
                         const char *own)
{
    port->identity.family = space->family;
    port->identity.address = space_host(space, index ? SIDE_OUT : SIDE_IN, HOST_TESTER);
    port->identity.more_hosts =
        index == SIDE_OUT ? space_answered_hosts(space) : (struct prefix){0};
    return !own || neighbor_parse_address(own, space->family, &port->identity.address);
}

/* DPDK's rx_nombuf is left out: it counts attempts to refill a ring, not frames. */
uint64_t port_missed(const struct port *port)
{
    struct rte_eth_stats stats;
    if (!port->kind->receives || rte_eth_stats_get(port->id, &stats) != 0)
        return 0;
    return stats.imissed + stats.ierrors + (port->nic == NIC_KERNEL ? link_missed(port->name) : 0);
}

bool port_send_queue(struct port *port, uint16_t worker, const struct rte_mempool *pool,
                     uint16_t *queue)
{
    unsigned lane = port->fast_free ? lanes_find(&port->lanes[worker], pool) : 0;
    *queue = (uint16_t)(lane * port->queues + worker);
    return lane || !port->fast_free ||
           fail("port '%s' has no send queue left for another pool", port->name);
}

/* At line rate a NIC's ring is always full, and the DUT must still get its answers. */
void port_send_copy(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length)
{
    struct rte_mbuf *buffer = rte_pktmbuf_alloc(port->pools[queue]);
    if (!buffer)
        return;
    memcpy(rte_pktmbuf_append(buffer, (uint16_t)length), frame, length);
    uint64_t end = port->nic == NIC_DPDK
                       ? rte_rdtsc() + (uint64_t)(ROOM_WAIT_S * (double)rte_get_tsc_hz())
                       : 0;
    while (!rte_eth_tx_burst(port->id, queue, &buffer, 1))
        if (rte_rdtsc() >= end) {
            rte_pktmbuf_free(buffer);
            return;
        }
}
