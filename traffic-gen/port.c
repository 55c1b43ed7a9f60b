#include "port.h"

#include <linux/bpf.h>
#include <sys/socket.h>
#include <unistd.h>

#include <rte_dev.h>

#include "capture_file.h"
#include "common/memory.h"
#include "stamp.h"

enum { RECEIVE_RING = 2048, SEND_RING = 1024, POOL_FRAMES = 4095, POOL_CACHE = 256 };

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

static const struct port_kind kinds[] = {
    {"null", "net_null", "no-rx=1", BATCH, false, NULL, false},
    {"loop", "net_ring", "", BATCH, true, NULL, false},
    {"pcap", NULL, NULL, 1, false, NULL, false},
    {"interface", "net_af_xdp", "busy_budget=0,iface=", 32, true, enlarge_xdp_send_buffers, false},
    {"vhost", "net_vhost", "iface=", 32, true, NULL, true},
};

static bool checked(int result, const char *step)
{
    return result >= 0 || fail("DPDK could not %s: %s", step, rte_strerror(-result));
}

/* The first buffer was moved up to a page boundary, which pushed the last one past the end. */
static void withhold_last_buffer(struct rte_mempool *pool)
{
    void *buffers[POOL_FRAMES];
    if (rte_mempool_generic_get(pool, buffers, POOL_FRAMES, NULL) < 0)
        return;
    size_t last = 0;
    for (size_t i = 0; i < POOL_FRAMES; i++)
        last = buffers[i] > buffers[last] ? i : last;
    buffers[last] = buffers[POOL_FRAMES - 1];
    rte_mempool_generic_put(pool, buffers, POOL_FRAMES - 1, NULL);
}

/* Each buffer fills whole pages. The AF_XDP driver registers count times size bytes of the pool
 * with the kernel, so any padding between buffers would leave the last ones outside, to be dropped.
 */
static struct rte_mempool *make_pool(const char *name, unsigned frame_bytes, int node)
{
    const unsigned flags = RTE_MEMPOOL_F_NO_SPREAD,
                   overhead = rte_mempool_calc_obj_size(0, flags, NULL);
    size_t needed = overhead + sizeof(struct rte_mbuf) + RTE_PKTMBUF_HEADROOM +
                    XDP_PACKET_HEADROOM + frame_bytes;
    unsigned object_bytes = (unsigned)RTE_ALIGN_CEIL(needed, (size_t)getpagesize());
    struct rte_mempool *pool =
        rte_mempool_create(name, POOL_FRAMES, object_bytes - overhead, POOL_CACHE,
                           sizeof(struct rte_pktmbuf_pool_private), rte_pktmbuf_pool_init, NULL,
                           rte_pktmbuf_init, NULL, node, flags);
    if (pool)
        withhold_last_buffer(pool);
    return pool;
}

static bool start_device(struct port *port, const char *device, unsigned frame_bytes)
{
    int node = rte_eth_dev_socket_id(port->id);
    if (!checked(
            rte_eth_dev_configure(port->id, port->queues, port->queues, &(struct rte_eth_conf){0}),
            "configure it"))
        return false;
    for (uint16_t queue = 0; queue < port->queues; queue++) {
        AUTO_FREE char *name = format_text("%s.%u", device, queue);
        struct rte_mempool *pool = port->pools[queue] = make_pool(name, frame_bytes, node);
        if (!checked(pool ? 0 : -rte_errno, "make a pool") ||
            !checked(
                rte_eth_rx_queue_setup(port->id, queue, RECEIVE_RING, (unsigned)node, NULL, pool),
                "set up a receive queue") ||
            !checked(rte_eth_tx_queue_setup(port->id, queue, SEND_RING, (unsigned)node, NULL),
                     "set up a send queue"))
            return false;
    }
    return checked(rte_eth_dev_start(port->id), "start it");
}

static bool open_device(struct port *port, const char *name, unsigned frame_bytes)
{
    const struct port_kind *kind = port->kind;
    AUTO_FREE char *device = format_text("%s%u", kind->driver, rte_eth_dev_count_total());
    AUTO_FREE char *arguments = format_text("%s%s", kind->arguments, name);
    return checked(rte_eal_hotplug_add("vdev", device, arguments), "add it") &&
           checked(rte_eth_dev_get_port_by_name(device, &port->id), "find it") &&
           start_device(port, device, frame_bytes) && (!kind->adjust || kind->adjust());
}

bool port_open(struct port *port, const json_t *description, unsigned frame_bytes, uint16_t queues)
{
    port->queues = queues;
    const char *kind, *name = "", *mac = NULL;
    if (!unpack(description, "{s:s, s?s, s?s}", "kind", &kind, "name", &name, "mac", &mac) ||
        !parse_mac(mac ? mac : "02:00:00:00:00:01", &port->identity.mac))
        return false;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i].name) == 0)
            port->kind = &kinds[i];
    if (!port->kind)
        return fail("unknown kind of port '%s'", kind);
    if (port->kind->driver)
        return (open_device(port, name, frame_bytes) &&
                (mac || checked(rte_eth_macaddr_get(port->id, (void *)&port->identity.mac),
                                "read its address"))) ||
               fail_context("%s port '%s'", kind, name);
    port->file = capture_file_create(name);
    return port->file;
}

void port_close(struct port *port)
{
    if (port->file)
        capture_file_close(port->file);
    else if (port->pools[0] && rte_eth_dev_stop(port->id) == 0)
        rte_eth_dev_close(port->id);
    *port = (struct port){0};
}

json_t *json_mac(const struct ether_addr *mac)
{
    const uint8_t *bytes = mac->ether_addr_octet;
    return json_sprintf("%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1], bytes[2], bytes[3],
                        bytes[4], bytes[5]);
}

json_t *port_describe(const struct port *port)
{
    return json_pack("{s:o, s:n, s:n, s:s?, s:n, s:[]}", "mac", json_mac(&port->identity.mac),
                     "speed_mbps", "numa_node", "driver", port->kind->driver, "pause", "offloads");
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

uint64_t port_missed(const struct port *port)
{
    struct rte_eth_stats stats;
    return port->kind->receives && rte_eth_stats_get(port->id, &stats) == 0 ? stats.imissed : 0;
}

void port_send_copy(const struct port *port, uint16_t queue, const uint8_t *frame, size_t length)
{
    struct rte_mbuf *buffer = rte_pktmbuf_alloc(port->pools[queue]);
    if (!buffer)
        return;
    memcpy(rte_pktmbuf_append(buffer, (uint16_t)length), frame, length);
    if (!rte_eth_tx_burst(port->id, queue, &buffer, 1))
        rte_pktmbuf_free(buffer);
}
