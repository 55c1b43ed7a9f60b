/* What a modelled NIC does with a frame from the cable: RSS, and the copy into a receive ring. */
#include "model_parts.h"
#include "packet/bytes.h"

enum { CACHING_CORES_MAX = 4 }; /* the caches of more would leave a queue's pool too few buffers */
enum { LINE_BYTES = 64 };       /* which every buffer has room for */

void model_set_rss(struct model *nic, const uint8_t *key)
{
    for (size_t at = 0; at < RSS_INPUT_BYTES; at++)
        for (unsigned value = 0; value < 256; value++) {
            unsigned hash = 0, window = (unsigned)key[at + 3] << 8 | key[at + 4];
            for (unsigned bit = 0; bit < 8; bit++)
                hash ^= value << bit & 0x80 ? window >> (8 - bit) : 0;
            nic->toeplitz[at][value] = hash % RSS_TABLE_SIZE;
        }
    for (unsigned i = 0; i < RSS_TABLE_SIZE; i++)
        nic->rss_table[i] = (uint8_t)(i % nic->rx_count);
}

/* By the outermost addresses, and the ports that follow them. All that is not IP takes queue 0. */
static unsigned queue_of(const struct model *nic, const uint8_t *frame)
{
    const uint8_t *ip = frame + RTE_ETHER_HDR_LEN;
    for (int tags = 0; tags < 2 && (load16(ip - 2) == RTE_BE16(RTE_ETHER_TYPE_VLAN) ||
                                    load16(ip - 2) == RTE_BE16(RTE_ETHER_TYPE_QINQ));
         tags++)
        ip += RTE_VLAN_HLEN;
    bool ipv4 = load16(ip - 2) == RTE_BE16(RTE_ETHER_TYPE_IPV4);
    if (!ipv4 && load16(ip - 2) != RTE_BE16(RTE_ETHER_TYPE_IPV6))
        return 0;
    const uint8_t protocol = ip[ipv4 ? 9 : 6], *input = ip + (ipv4 ? 12 : 8);
    size_t bytes = (ipv4 ? 8 : 32) + (protocol == IPPROTO_UDP || protocol == IPPROTO_TCP ? 4 : 0);
    unsigned hash = 0;
    for (size_t at = 0; at < bytes; at++)
        hash ^= nic->toeplitz[at][input[at]];
    return nic->rss_table[hash];
}

FOR_EACH_CPU static void enqueue(struct model_rxq *rxq, const struct descriptor *frames,
                                 unsigned count)
{
    struct rte_mbuf *buffers[BATCH];
    struct rte_mempool_cache *cache = rxq->nic->rx_count <= CACHING_CORES_MAX
                                          ? rte_mempool_default_cache(rxq->pool, rte_lcore_id())
                                          : NULL;
    unsigned room = RTE_MIN(count, rte_ring_free_count(rxq->ring)), filled = 0;
    if (room && rte_mempool_generic_get(rxq->pool, (void **)buffers, room, cache) < 0)
        room = 0;
    for (unsigned i = 0; rxq->nic->rss && i < room; i++) { /* another core may have had them last */
        __builtin_prefetch(buffers[i], 1);
        __builtin_prefetch((uint8_t *)(buffers[i] + 1) + RTE_PKTMBUF_HEADROOM, 1);
    }
    const size_t length_max = rxq->nic->length_max;
    for (const struct descriptor *frame = frames; frame < frames + room; frame++) {
        struct rte_mbuf *buffer = buffers[filled];
        uint8_t *data = rte_pktmbuf_mtod(buffer, uint8_t *);
        if (frame->length <= LINE_BYTES)
            memcpy(data, frame->data, LINE_BYTES);
        else if (frame->length <= length_max)
            memcpy(data, frame->data, frame->length);
        else
            continue;
        buffer->pkt_len = buffer->data_len = (uint16_t)frame->length;
        filled++;
    }
    unsigned entered = rte_ring_enqueue_burst(rxq->ring, (void **)buffers, filled, NULL);
    if (entered == count)
        return;
    if (entered < room)
        rte_mempool_generic_put(rxq->pool, (void **)buffers + entered, room - entered, cache);
    rxq->nic->too_long += room - filled;
    rxq->nic->missed += count - entered - (room - filled);
}

void model_arrive(struct model *nic, const struct descriptor *frames, size_t count)
{
    if (!nic->rss) {
        enqueue(nic->rxqs, frames, (unsigned)count);
        return;
    }
    struct descriptor sorted[MODEL_RX_QUEUES][BATCH];
    unsigned counts[MODEL_RX_QUEUES] = {0};
    for (size_t i = 0; i < count; i++) {
        unsigned queue = queue_of(nic, frames[i].data);
        sorted[queue][counts[queue]++] = frames[i];
    }
    for (unsigned queue = 0; queue < nic->rx_count; queue++)
        if (counts[queue])
            enqueue(&nic->rxqs[queue], sorted[queue], counts[queue]);
}
