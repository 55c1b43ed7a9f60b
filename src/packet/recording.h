/* The packets of a capture as they go to the generator, which sends them from where they lie. Each
 * is a frame with this header in place of its Ethernet header. Zeros follow the last. */
#pragma once

#include <net/ethernet.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/param.h>

enum { SIGNATURE_BYTES = 12, RECORDING_TAIL_BYTES = 64 };
#define RECORDED_GAP_NS_MAX ((UINT64_C(1) << 48) - 1)

/* Offsets count from the IP header, and are 0 where the packet has no such thing. */
struct recorded_packet {
    uint16_t length;
    uint16_t checksum_at;   /* of one that covers the signature */
    uint16_t signature_at;  /* its bytes are zeros so far */
    uint16_t zero_checksum; /* how the protocol writes a checksum that comes to 0 */
    uint64_t gap_ns : 48;   /* since the packet before */
} __attribute__((packed));
_Static_assert(sizeof(struct recorded_packet) == ETHER_HDR_LEN, "it takes that header's place");

/* From one packet's header to the next. */
static inline size_t recorded_bytes(size_t packet_bytes)
{
    return roundup(MAX(ETH_ZLEN, ETHER_HDR_LEN + packet_bytes), 4);
}

/* What the generator needs beside a recording: to find and time each packet, and to know those that
 * have no signature. */
enum { INDEX_BYTES_PER_PACKET = 24, INDEX_BYTES_PER_UNSIGNED = 24 };

/* From the first packet to its next turn, which comes one mean gap after the last. */
static inline double recording_period_ns(uint64_t last_ns, size_t packets)
{
    return packets > 1 ? (double)last_ns * (double)packets / (double)(packets - 1) : 0;
}

/* A signature overwrites the end of the payload, where a receiver can find it by the length. */
static inline size_t signature_place(size_t packet_bytes)
{
    return (packet_bytes - SIGNATURE_BYTES) & ~(size_t)1;
}
