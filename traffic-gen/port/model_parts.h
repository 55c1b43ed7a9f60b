/* What the files of the modelled NIC share. Times are ticks since the first was attached. */
#pragma once

#include <rte_ethdev.h>
#include <rte_spinlock.h>

#include "packet/vector.h"
#include "wire.h"

enum { MODEL_RX_QUEUES = 16, MODEL_TX_QUEUES = 64, MODEL_RING_MAX = 4096 };
enum { RSS_INPUT_BYTES = 36, RSS_TABLE_SIZE = 128 };

/* A frame as the NIC sees it. */
struct descriptor {
    const uint8_t *data;
    size_t length;
    double time; /* at which its last bit has passed */
};

struct model_txq {
    struct model *nic;
    uint64_t taken, sent, freed; /* counts, and so places in the ring */
    unsigned size;
    const struct rte_mempool *pool; /* the only one that fast free allows */
    struct rte_mbuf **buffers;
    struct descriptor *descriptors;
    struct model_rxq *driver; /* the far end's queue that the same core polls */
} CACHE_ALIGNED;

struct model_rxq {
    struct model *nic;
    struct rte_ring *ring;
    struct rte_mempool *pool;
    uint64_t sending; /* a bit for each send queue that moves on when this is polled */
} CACHE_ALIGNED;

/* What happens to the frames that one NIC sends, on their way to the other. */
struct cable {
    bool is_plain;
    rte_spinlock_t lock;
    uint64_t frames, drop_every, flap_every, cut_after;
    double down_until;
    uint64_t dropped, flaps;
    /* A DUT, which takes `service_ticks` for a frame, and holds `dut_frames` with the one in hand.
     * Its ring has more places, in which those that it has finished wait for their batch. */
    double service_ticks, dut_free_at;
    uint64_t dut_frames, places, entered, left;
    struct descriptor *held;
    uint8_t *room; /* for their bytes, which lie end to end */
    size_t room_bytes, room_used;
};

struct model {
    uint16_t id, rx_count, tx_count;
    bool attached, fast_free, rss, is_mlx5;
    double link_bps;
    size_t length_max;
    char counter[RTE_ETH_XSTATS_NAME_SIZE]; /* of the frames that the cable drops on purpose */
    bool counts_on_receipt;                 /* and not as the NIC that sent them */
    struct model *far_end;
    uint8_t toeplitz[RSS_INPUT_BYTES][256]; /* what each byte adds to the hash's low bits */
    uint8_t rss_table[RSS_TABLE_SIZE];
    struct model_rxq rxqs[MODEL_RX_QUEUES];
    struct model_txq txqs[MODEL_TX_QUEUES];
    struct wire wire CACHE_ALIGNED;
    _Atomic uint64_t missed CACHE_ALIGNED, too_long;
    struct cable cable CACHE_ALIGNED;
};

/* model_queues.c */
double model_now(void);
uint16_t model_send(void *queue, struct rte_mbuf **frames, uint16_t count);
uint16_t model_receive(void *queue, struct rte_mbuf **frames, uint16_t count);

/* model_arrival.c */
void model_set_rss(struct model *nic, const uint8_t *key);
/* Copies up to BATCH frames into the receive queues. */
void model_arrive(struct model *nic, const struct descriptor *frames, size_t count);

/* model_cable.c */
/* Takes up to BATCH frames that have left `nic`. */
void cable_carry(struct model *nic, const struct descriptor *frames, size_t count);
/* Lets the DUT finish the frames that it would have by then. */
void cable_advance(struct model *nic, double now);
