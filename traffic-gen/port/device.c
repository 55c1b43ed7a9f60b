#include "device.h"

#include <linux/bpf.h>
#include <unistd.h>

#include <rte_dev.h>

#include "common/memory.h"
#include "common/random.h"
#include "timesync.h"

enum { RECEIVE_RING = 2048, SEND_RING = 1024, POOL_FRAMES = 4095, POOL_CACHE = 256 };
enum { NIC_RECEIVE_RING = 4096 }; /* the most that ixgbe, i40e and ice take; 275 us at 10 Gbit/s */
enum {
    BUFFER_STEP_BYTES = 1024, /* some NICs round a buffer's size down to this */
    TAG_ROOM_BYTES = 8,       /* and want room for two VLAN tags */
    RINGS_BYTES = 1 << 20,    /* a worker's descriptors, and its pool's own ring and caches */
    RSS_KEY_BYTES = 40,       /* for a driver that does not say */
    SEND_QUEUES_MAX = 64,     /* i40e offers more, but those belong to other virtual ports */
};

const struct ethdev dpdk_ethdev = {
    rte_eth_dev_info_get,   rte_eth_dev_configure,    rte_eth_rx_queue_setup,
    rte_eth_tx_queue_setup, rte_eth_dev_start,        rte_eth_link_get_nowait,
    rte_eth_stats_get,      rte_eth_xstats_get_names, rte_eth_xstats_get,
};

static bool checked(int result, const char *step)
{
    return result >= 0 || fail("DPDK could not %s: %s", step, rte_strerror(-result));
}

unsigned device_mtu(const struct port *port)
{
    return RTE_MAX(port->frame_bytes, (unsigned)RTE_ETHER_MAX_LEN) - RTE_ETHER_HDR_LEN -
           RTE_ETHER_CRC_LEN;
}

static size_t nic_buffer_bytes(const struct port *port)
{
    size_t needed = device_mtu(port) + RTE_ETHER_HDR_LEN + RTE_ETHER_CRC_LEN + TAG_ROOM_BYTES;
    return RTE_PKTMBUF_HEADROOM + RTE_ALIGN_CEIL(needed, BUFFER_STEP_BYTES);
}

/* Jumbo frames come slowly, and their buffers are large. */
static uint16_t receive_ring_size(const struct port *port)
{
    bool is_small = nic_buffer_bytes(port) <= RTE_MBUF_DEFAULT_BUF_SIZE;
    return port->nic == NIC_DPDK && is_small ? NIC_RECEIVE_RING : RECEIVE_RING;
}

static unsigned pool_frames(const struct port *port)
{
    return POOL_FRAMES - RECEIVE_RING + receive_ring_size(port);
}

static size_t paged_object_bytes(const struct port *port)
{
    size_t needed = rte_mempool_calc_obj_size(0, RTE_MEMPOOL_F_NO_SPREAD, NULL) +
                    sizeof(struct rte_mbuf) + RTE_PKTMBUF_HEADROOM + XDP_PACKET_HEADROOM +
                    port->frame_bytes;
    return RTE_ALIGN_CEIL(needed, (size_t)getpagesize());
}

size_t device_queue_bytes(const struct port *port)
{
    size_t object_bytes = port->nic == NIC_DPDK ? BUFFER_OVERHEAD_BYTES + nic_buffer_bytes(port)
                                                : paged_object_bytes(port);
    return pool_frames(port) * object_bytes + RINGS_BYTES;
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
static struct rte_mempool *make_paged_pool(const struct port *port, const char *name, int node)
{
    const unsigned flags = RTE_MEMPOOL_F_NO_SPREAD,
                   overhead = rte_mempool_calc_obj_size(0, flags, NULL);
    struct rte_mempool *pool =
        rte_mempool_create(name, POOL_FRAMES, (unsigned)paged_object_bytes(port) - overhead,
                           POOL_CACHE, sizeof(struct rte_pktmbuf_pool_private),
                           rte_pktmbuf_pool_init, NULL, rte_pktmbuf_init, NULL, node, flags);
    if (pool)
        withhold_last_buffer(pool);
    return pool;
}

static struct rte_mempool *make_pool(const struct port *port, uint16_t queue, int node)
{
    AUTO_FREE char *name = format_text("port%u.%u", port->id, queue);
    if (port->nic != NIC_DPDK)
        return make_paged_pool(port, name, node);
    return rte_mempool_create(
        name, pool_frames(port), (unsigned)(sizeof(struct rte_mbuf) + nic_buffer_bytes(port)),
        POOL_CACHE, sizeof(struct rte_pktmbuf_pool_private), rte_pktmbuf_pool_init, NULL,
        rte_pktmbuf_init, NULL, node, port_uses_dma(port) ? 0 : RTE_MEMPOOL_F_NO_IOVA_CONTIG);
}

static bool start(struct port *port, const struct rte_eth_conf *settings)
{
    int node = rte_eth_dev_socket_id(port->id);
    uint16_t send_queues = port->queues * (port->fast_free ? TXQS_PER_WORKER : 1);
    uint16_t receive_ring = receive_ring_size(port);
    port->send_ring = SEND_RING;
    if (!checked(port->ethdev->configure(port->id, port->queues, send_queues, settings),
                 "configure it") ||
        !checked(rte_eth_dev_adjust_nb_rx_tx_desc(port->id, &receive_ring, &port->send_ring),
                 "size its rings"))
        return false;
    for (uint16_t queue = 0; queue < port->queues; queue++) {
        struct rte_mempool *pool = port->pools[queue] = make_pool(port, queue, node);
        if (!checked(pool ? 0 : -rte_errno, "make a pool") ||
            !checked(port->ethdev->rx_queue_setup(port->id, queue, receive_ring, (unsigned)node,
                                                  NULL, pool),
                     "set up a receive queue"))
            return false;
    }
    for (uint16_t queue = 0; queue < send_queues; queue++)
        if (!checked(port->ethdev->tx_queue_setup(port->id, queue, port->send_ring, (unsigned)node,
                                                  NULL),
                     "set up a send queue"))
            return false;
    return checked(port->ethdev->start(port->id), "start it");
}

/* Returns whether the port is to use another address than the device's own. */
static bool choose_mac(struct port *port)
{
    struct rte_ether_addr own = {0};
    rte_eth_macaddr_get(port->id, &own);
    if (!port->has_mac && !rte_is_zero_ether_addr(&own))
        memcpy(&port->identity.mac, &own, sizeof own);
    return memcmp(&port->identity.mac, &own, sizeof own) != 0;
}

bool device_add_virtual(struct port *port, const char *more)
{
    const struct port_kind *kind = port->kind;
    AUTO_FREE char *device = format_text("%s%u", kind->driver, rte_eth_dev_count_total());
    AUTO_FREE char *arguments = format_text("%s%s%s", kind->arguments, port->name, more);
    return checked(rte_eal_hotplug_add("vdev", device, arguments), "add it") &&
           checked(rte_eth_dev_get_port_by_name(device, &port->id), "find it");
}

bool device_open_virtual(struct port *port, const char *more)
{
    if (!device_add_virtual(port, more))
        return false;
    choose_mac(port);
    return start(port, &(struct rte_eth_conf){0});
}

/* A driver may name its ports as it likes, so they are found by their device. */
static bool find_pci_port(struct port *port)
{
    struct rte_eth_dev_info info;
    RTE_ETH_FOREACH_DEV(port->id)
        if (rte_eth_dev_info_get(port->id, &info) == 0 &&
            strcmp(rte_dev_name(info.device), port->name) == 0)
            return true;
    return fail("none of DPDK's drivers took it: its driver may be missing ('apt search "
                "librte-net-'), have refused its devargs, or, for an Intel E810, lack "
                "/lib/firmware/intel/ice/ddp/ice.pkg");
}

static bool check_limits(const struct port *port, const struct rte_eth_dev_info *info)
{
    unsigned queues = RTE_MIN(info->max_rx_queues, info->max_tx_queues);
    if (port->queues > queues)
        return fail("each of the tester's %u cores needs a queue, and it has %u", port->queues,
                    queues);
    return device_mtu(port) <= info->max_mtu ||
           fail_unsupported("frames of %u bytes need an MTU of %u, and its largest is %u",
                            port->frame_bytes, device_mtu(port), info->max_mtu);
}

/* A driver's own key may be random, and a flow would then change its queue from run to run. */
static void choose_rss(struct port *port, const struct rte_eth_dev_info *info,
                       struct rte_eth_conf *settings)
{
    static uint8_t key[UINT8_MAX];
    uint64_t state = 0;
    for (size_t i = 0; i < sizeof key; i++)
        key[i] = (uint8_t)random_next(&state);
    uint64_t fields =
        info->flow_type_rss_offloads & (RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP | RTE_ETH_RSS_TCP);
    port->rss = port->queues > 1 && fields;
    if (!port->rss)
        return;
    settings->rxmode.mq_mode = RTE_ETH_MQ_RX_RSS;
    settings->rx_adv_conf.rss_conf = (struct rte_eth_rss_conf){
        .rss_key = key,
        .rss_key_len = info->hash_key_size ? info->hash_key_size : RSS_KEY_BYTES,
        .rss_hf = fields};
}

/* Checksum offload stays off: ixgbe and i40e leave their vector code for it, and ours is cheaper.
 * With eight send queues or more, mlx5 copies frames into its descriptors, which costs more than
 * fast free saves. */
static void choose_offloads(struct port *port, const struct rte_eth_dev_info *info,
                            struct rte_eth_conf *settings)
{
    port->fast_free =
        !strstr(info->driver_name, "mlx5") &&
        info->tx_offload_capa & RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE &&
        port->queues * TXQS_PER_WORKER <= RTE_MIN((int)info->max_tx_queues, SEND_QUEUES_MAX);
    settings->txmode.offloads = port->fast_free ? RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE : 0;
}

/* IPv6 asks for a neighbor by multicast. A device that has no filter passes that anyway. */
static bool open_filters(struct port *port)
{
    bool needed = choose_mac(port);
    if (!needed && rte_eth_allmulticast_enable(port->id) == 0)
        return true;
    int result = rte_eth_promiscuous_enable(port->id);
    port->promiscuous = result == 0;
    return !needed || checked(result, "make it accept another MAC address than its own");
}

/* Whether that worked is read back once the link is up. */
static void refuse_pause_frames(const struct port *port)
{
    struct rte_eth_fc_conf control;
    if (rte_eth_dev_flow_ctrl_get(port->id, &control) != 0)
        return;
    control.mode = RTE_ETH_FC_NONE;
    rte_eth_dev_flow_ctrl_set(port->id, &control);
}

bool device_open_nic(struct port *port)
{
    struct rte_eth_dev_info info;
    struct rte_eth_conf settings = {.rxmode.mtu = device_mtu(port)};
    if (!checked(port->ethdev->info_get(port->id, &info), "describe it") ||
        !check_limits(port, &info))
        return false;
    snprintf(port->driver, sizeof port->driver, "%s", info.driver_name);
    choose_rss(port, &info, &settings);
    choose_offloads(port, &info, &settings);
    if (port->wants_timestamps)
        timesync_configure(&info, &settings);
    if (!start(port, &settings) || (port->wants_timestamps && !timesync_open(port, &settings)))
        return false;
    refuse_pause_frames(port);
    return open_filters(port);
}

bool device_open_pci(struct port *port)
{
    return find_pci_port(port) && device_open_nic(port);
}

struct link_status device_status(const struct port *port)
{
    struct rte_eth_link link;
    struct rte_eth_fc_conf control;
    if (port->ethdev->link_get(port->id, &link) != 0)
        return (struct link_status){0};
    bool knows_pause = rte_eth_dev_flow_ctrl_get(port->id, &control) == 0;
    return (struct link_status){
        .up = link.link_status == RTE_ETH_LINK_UP,
        .speed_mbps = link.link_speed == RTE_ETH_SPEED_NUM_UNKNOWN ? 0 : link.link_speed,
        .knows_pause = knows_pause,
        .pause = knows_pause && control.mode != RTE_ETH_FC_NONE,
    };
}
