/* The packets of a capture as they go to the generator: for each, this header and then its bytes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { SIGNATURE_BYTES = 12 };

/* Offsets count from the IP header, and are 0 where the packet has no such thing. */
struct recorded_packet {
    uint16_t length;
    uint16_t checksum_at;   /* of one that covers the signature */
    uint16_t signature_at;  /* its bytes are zeros so far */
    uint16_t zero_checksum; /* how the protocol writes a checksum that comes to 0 */
};

/* A signature overwrites the end of the payload, where a receiver can find it by the length. */
static inline size_t signature_place(size_t packet_bytes)
{
    return (packet_bytes - SIGNATURE_BYTES) & ~(size_t)1;
}
