/* A modelled NIC's answers to the calls that set it up and read its counters. */
#include "model.h"

#include <stdlib.h>

#include "common/memory.h"
#include "eal.h"
#include "model_parts.h"

enum { KEY_BYTES = 40, MTU_MAX = 9702, TAGS_BYTES = 8, RING_STEP = 32 };

static struct model models[2];

static struct model *model_of(uint16_t id)
{
    return &models[!models[0].attached || models[0].id != id];
}

bool model_attach(uint16_t port_id, const json_t *options)
{
    struct model *nic = &models[models[0].attached];
    json_int_t buffer = 0, drop = 0, flap = 0, cut = 0;
    double link_bps, ppm = 0, dut_pps = 0, ticks_per_s = eal_ticks_per_s();
    const char *counter = "";
    if (nic->attached)
        return fail("a modelled cable has two ends");
    if (!unpack(options, "{s:F, s?F, s?F, s?I, s?I, s?s, s?I, s?I}", "link_bps", &link_bps, "ppm",
                &ppm, "dut_pps", &dut_pps, "buffer", &buffer, "drop", &drop, "counter", &counter,
                "flap", &flap, "cut", &cut))
        return false;
    *nic = (struct model){
        .id = port_id,
        .attached = true,
        .is_mlx5 = json_is_true(json_object_get(options, "mlx5")),
        .link_bps = link_bps,
        .counts_on_receipt = strncmp(counter, "rx_", 3) == 0 || strstr(counter, "_in_"),
        .far_end = &models[nic == models],
        .cable = {.is_plain = !buffer && !drop && !flap && !cut,
                  .drop_every = (uint64_t)drop,
                  .flap_every = (uint64_t)flap,
                  .cut_after = (uint64_t)cut,
                  .service_ticks = buffer ? ticks_per_s / dut_pps : 0,
                  .dut_frames = (uint64_t)buffer},
    };
    snprintf(nic->counter, sizeof nic->counter, "%s", counter);
    wire_reset(&nic->wire, link_bps * (1 + ppm / 1e6), 0, ticks_per_s);
    model_now();
    return true;
}

void model_detach(uint16_t port_id)
{
    struct model *nic = model_of(port_id);
    for (size_t i = 0; i < MODEL_TX_QUEUES; i++) {
        free(nic->txqs[i].buffers);
        free(nic->txqs[i].descriptors);
    }
    free(nic->cable.held);
    free(nic->cable.room);
    memset(nic, 0, sizeof *nic);
}

static int info_get(uint16_t id, struct rte_eth_dev_info *info)
{
    *info = (struct rte_eth_dev_info){
        .driver_name = model_of(id)->is_mlx5 ? "model_mlx5" : "model",
        .max_mtu = MTU_MAX,
        .max_rx_queues = MODEL_RX_QUEUES,
        .max_tx_queues = MODEL_TX_QUEUES,
        .tx_offload_capa = RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE,
        .hash_key_size = KEY_BYTES,
        .flow_type_rss_offloads = RTE_ETH_RSS_IP | RTE_ETH_RSS_UDP | RTE_ETH_RSS_TCP,
    };
    return 0;
}

static int configure(uint16_t id, uint16_t rx_count, uint16_t tx_count,
                     const struct rte_eth_conf *settings)
{
    struct model *nic = model_of(id);
    const struct rte_eth_rss_conf *rss = &settings->rx_adv_conf.rss_conf;
    nic->rss = settings->rxmode.mq_mode == RTE_ETH_MQ_RX_RSS;
    if (rx_count > MODEL_RX_QUEUES || tx_count > MODEL_TX_QUEUES ||
        settings->rxmode.mtu > MTU_MAX || (nic->rss && rss->rss_key_len != KEY_BYTES))
        return -EINVAL;
    nic->rx_count = rx_count;
    nic->tx_count = tx_count;
    nic->fast_free = settings->txmode.offloads & RTE_ETH_TX_OFFLOAD_MBUF_FAST_FREE;
    nic->length_max = settings->rxmode.mtu + RTE_ETHER_HDR_LEN + TAGS_BYTES;
    if (nic->rss)
        model_set_rss(nic, rss->rss_key);
    return 0;
}

static bool is_ring_size(uint16_t size)
{
    return rte_is_power_of_2(size) && size >= RING_STEP && size <= MODEL_RING_MAX;
}

static int rx_queue_setup(uint16_t id, uint16_t queue, uint16_t size, unsigned node,
                          const struct rte_eth_rxconf *settings, struct rte_mempool *pool)
{
    (void)settings;
    struct model *nic = model_of(id);
    if (queue >= nic->rx_count || !is_ring_size(size) || pool->size <= size ||
        rte_pktmbuf_data_room_size(pool) < RTE_PKTMBUF_HEADROOM + nic->length_max)
        return -EINVAL;
    AUTO_FREE char *name = format_text("model%u.%u", id, queue);
    unsigned flags = RING_F_EXACT_SZ | RING_F_SC_DEQ | (nic->rx_count == 1 ? RING_F_SP_ENQ : 0);
    nic->rxqs[queue] = (struct model_rxq){
        .nic = nic, .ring = rte_ring_create(name, size, (int)node, flags), .pool = pool};
    return nic->rxqs[queue].ring ? 0 : -rte_errno;
}

static int tx_queue_setup(uint16_t id, uint16_t queue, uint16_t size, unsigned node,
                          const struct rte_eth_txconf *settings)
{
    (void)node, (void)settings;
    struct model *nic = model_of(id);
    if (queue >= nic->tx_count || !is_ring_size(size))
        return -EINVAL;
    nic->txqs[queue] = (struct model_txq){.nic = nic,
                                          .size = size,
                                          .buffers = allocate(size, sizeof(void *)),
                                          .descriptors = allocate(size, sizeof(struct descriptor)),
                                          .driver = &nic->far_end->rxqs[queue % nic->rx_count]};
    return 0;
}

/* Debian ships no header for writing a driver, but DPDK's inline burst calls go by this table. */
static int start(uint16_t id)
{
    static void *rxqs[2][MODEL_RX_QUEUES], *txqs[2][MODEL_TX_QUEUES], *callbacks[MODEL_TX_QUEUES];
    struct model *nic = model_of(id);
    for (size_t i = 0; i < nic->rx_count; i++)
        rxqs[nic - models][i] = &nic->rxqs[i];
    for (size_t i = 0; i < nic->tx_count; i++)
        txqs[nic - models][i] = &nic->txqs[i];
    rte_eth_fp_ops[id].rx_pkt_burst = model_receive;
    rte_eth_fp_ops[id].tx_pkt_burst = model_send;
    rte_eth_fp_ops[id].rxq = (struct rte_ethdev_qdata){rxqs[nic - models], callbacks};
    rte_eth_fp_ops[id].txq = (struct rte_ethdev_qdata){txqs[nic - models], callbacks};
    struct cable *cable = &nic->cable;
    if (cable->dut_frames) {
        cable->places = cable->dut_frames + 2 * BATCH;
        cable->held = allocate(cable->places, sizeof *cable->held);
        cable->room_bytes = (cable->places + 2) * nic->length_max;
        cable->room = memset(allocate_huge(cable->room_bytes), 0, cable->room_bytes);
    }
    return 0;
}

static bool is_down(const struct cable *cable)
{
    return model_now() < cable->down_until ||
           (cable->cut_after && cable->frames > cable->cut_after);
}

static int link_get(uint16_t id, struct rte_eth_link *link)
{
    const struct model *nic = model_of(id);
    bool up = nic->far_end->attached && !is_down(&nic->cable) && !is_down(&nic->far_end->cable);
    *link = (struct rte_eth_link){.link_speed = up ? (uint32_t)(nic->link_bps / 1e6) : 0,
                                  .link_duplex = RTE_ETH_LINK_FULL_DUPLEX,
                                  .link_status = up ? RTE_ETH_LINK_UP : RTE_ETH_LINK_DOWN};
    return 0;
}

static uint64_t dropped_by(const struct model *nic)
{
    return nic->counts_on_receipt ? nic->far_end->cable.dropped : nic->cable.dropped;
}

/* Where a counter has the drops, this one hides them, so that a test can tell which was read. */
static uint64_t put_on_wire(const struct model *nic)
{
    uint64_t frames = 0;
    for (size_t i = 0; i < nic->tx_count; i++)
        frames += nic->txqs[i].sent;
    return frames - (*nic->counter ? 0 : nic->cable.dropped);
}

static int stats_get(uint16_t id, struct rte_eth_stats *stats)
{
    const struct model *nic = model_of(id);
    *stats = (struct rte_eth_stats){
        .imissed = nic->missed,
        .ierrors = nic->too_long,
        .oerrors = strcmp(nic->counter, "oerrors") == 0 ? dropped_by(nic) : 0,
        .opackets = nic->is_mlx5 ? 0 : put_on_wire(nic),
    };
    for (size_t i = 0; nic->is_mlx5 && i < nic->tx_count; i++)
        stats->opackets += nic->txqs[i].taken;
    return 0;
}

static unsigned xstat_count(const struct model *nic)
{
    return nic->is_mlx5 ? 3 : 2;
}

static int xstats_get_names(uint16_t id, struct rte_eth_xstat_name *names, unsigned size)
{
    const struct model *nic = model_of(id);
    const char *const own[] = {nic->counter, "mac_local_errors", "tx_phy_packets"};
    for (size_t i = 0; size >= xstat_count(nic) && i < xstat_count(nic); i++)
        snprintf(names[i].name, sizeof names[i].name, "%s", own[i]);
    return (int)xstat_count(nic);
}

static int xstats_get(uint16_t id, struct rte_eth_xstat *xstats, unsigned size)
{
    const struct model *nic = model_of(id);
    const uint64_t values[] = {dropped_by(nic), nic->cable.flaps + nic->far_end->cable.flaps,
                               put_on_wire(nic)};
    for (size_t i = 0; size >= xstat_count(nic) && i < xstat_count(nic); i++)
        xstats[i] = (struct rte_eth_xstat){i, values[i]};
    return (int)xstat_count(nic);
}

const struct ethdev model_ethdev = {info_get, configure, rx_queue_setup,   tx_queue_setup, start,
                                    link_get, stats_get, xstats_get_names, xstats_get};
