/* A modelled NIC's side of rte_eth_tx_burst() and rte_eth_rx_burst(). A frame is read when it has
 * left, so one that its sender touches again too early arrives changed. */
#include <err.h>
#include <stdlib.h>

#include <rte_cycles.h>

#include "model_parts.h"

enum { FREE_BATCH = 32, RECEIVE_BURST_MAX = 32 }; /* as in ixgbe's vector code */

double model_now(void)
{
    static uint64_t epoch;
    uint64_t now = rte_rdtsc();
    if (!epoch)
        epoch = now;
    return (double)(int64_t)(now - epoch);
}

static void drain(struct model_txq *txq, double now)
{
    for (;;) {
        size_t at = txq->sent & (txq->size - 1);
        size_t count = RTE_MIN(RTE_MIN(txq->taken - txq->sent, txq->size - at), (size_t)BATCH);
        const struct descriptor *first = &txq->descriptors[at];
        if (!count || first->time > now)
            return;
        if (first[count - 1].time > now)
            for (count = 1; first[count].time <= now;)
                count++;
        cable_carry(txq->nic, first, count);
        txq->sent += count;
    }
}

/* Buffers go back only when their places are needed, and in whole batches. */
static unsigned make_room(struct model_txq *txq, unsigned wanted, double now)
{
    if (txq->taken + wanted + FREE_BATCH > txq->sent + txq->size)
        drain(txq, now);
    for (; txq->taken + wanted > txq->freed + txq->size && txq->freed + FREE_BATCH <= txq->sent;
         txq->freed += FREE_BATCH) {
        struct rte_mbuf **batch = &txq->buffers[txq->freed & (txq->size - 1)];
        if (txq->nic->fast_free)
            rte_mempool_put_bulk(batch[0]->pool, (void **)batch, FREE_BATCH);
        else
            rte_pktmbuf_free_bulk(batch, FREE_BATCH);
    }
    return RTE_MIN(wanted, (unsigned)(txq->freed + txq->size - txq->taken));
}

uint16_t model_send(void *queue, struct rte_mbuf **frames, uint16_t count)
{
    struct model_txq *txq = queue;
    struct model *nic = txq->nic;
    const double now = model_now(), ticks_per_byte = nic->wire.ticks_per_byte;
    count = (uint16_t)make_room(txq, count, now);
    if (!count)
        return 0;
    const struct rte_mempool *pool = txq->pool = txq->pool ? txq->pool : frames[0]->pool;
    int64_t bytes = 0;
    uintptr_t breaches = 0;
    for (size_t i = 0; i < count; i++) {
        bytes += frames[i]->data_len + WIRE_EXTRA_BYTES;
        breaches |= ((uintptr_t)frames[i]->pool ^ (uintptr_t)pool) |
                    (rte_mbuf_refcnt_read(frames[i]) ^ 1U) | !RTE_MBUF_DIRECT(frames[i]);
    }
    if (breaches && nic->fast_free)
        errx(EXIT_FAILURE, "fast free needs a send queue's buffers to be direct, of one pool, and "
                           "with no other reference");
    const double start = wire_occupy(&nic->wire, now, (double)bytes * ticks_per_byte);
    const uint64_t taken = txq->taken, mask = txq->size - 1;
    struct descriptor *descriptors = txq->descriptors;
    struct rte_mbuf **buffers = txq->buffers;
    bytes = 0;
    for (size_t i = 0; i < count; i++) {
        struct rte_mbuf *frame = buffers[(taken + i) & mask] = frames[i];
        bytes += frame->data_len + WIRE_EXTRA_BYTES;
        descriptors[(taken + i) & mask] =
            (struct descriptor){rte_pktmbuf_mtod(frame, const uint8_t *), frame->data_len,
                                start + (double)bytes * ticks_per_byte};
    }
    txq->taken += count;
    txq->driver->sending |= UINT64_C(1) << (txq - nic->txqs);
    return count;
}

static void move_far_end(struct model_rxq *rxq)
{
    struct model *sender = rxq->nic->far_end;
    if (!rxq->sending && sender->cable.is_plain)
        return;
    const double now = model_now();
    for (uint64_t left = rxq->sending; left; left &= left - 1) {
        struct model_txq *txq = &sender->txqs[__builtin_ctzll(left)];
        drain(txq, now);
        if (txq->sent == txq->taken)
            rxq->sending &= ~(left & -left);
    }
    cable_advance(sender, now);
}

uint16_t model_receive(void *queue, struct rte_mbuf **frames, uint16_t count)
{
    struct model_rxq *rxq = queue;
    if (rte_ring_count(rxq->ring) < RECEIVE_BURST_MAX)
        move_far_end(rxq);
    return (uint16_t)rte_ring_sc_dequeue_burst(rxq->ring, (void **)frames,
                                               RTE_MIN(count, (uint16_t)RECEIVE_BURST_MAX), NULL);
}
