/* A capture taken on a host holds TCP packets from before TSO or after GRO, which no wire carried.
 * This cuts them as a NIC does. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { TSO_BYTES_MAX = 512 << 10 /* Linux's BIG TCP */, MSS_SLOTS = 1 << 16 };

/* The MSS of the connections whose handshake has been seen. Empty when all zeros. */
struct mss_table {
    struct mss_slot {
        uint32_t connection;
        uint16_t mss;
    } slots[MSS_SLOTS];
};

struct segmenter {
    const uint8_t *packet;
    int family;
    size_t tcp_at, payload_at, length; /* in `packet` */
    size_t segment_payload, count;
};

/* Returns whether the packet is to be cut, and notes a SYN's MSS. `length` is its real one,
 * whatever its header says. Without a handshake, the MTU is taken to be 1500; it is never above
 * `mtu_max`. */
bool segmenter_init(struct segmenter *segmenter, struct mss_table *table, const uint8_t *packet,
                    size_t length, size_t mtu_max);

/* Writes one of the `count` segments, with stale checksums, and returns its length. */
size_t segmenter_write(const struct segmenter *segmenter, size_t index, uint8_t *out);
