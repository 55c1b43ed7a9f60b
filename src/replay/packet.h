/* Makes one captured IP packet fit to be sent through a lab. */
#pragma once

#include "packet/recording.h"
#include "packet/space.h"

enum { IPV4_HEADER_BYTES = 20, IPV6_HEADER_BYTES = 40 };

static inline unsigned get16(const uint8_t *at)
{
    return (unsigned)at[0] << 8 | at[1];
}

/* The length that an IP packet claims, or 0 if `bytes` do not hold a header of that family. */
size_t packet_length(const uint8_t *packet, size_t bytes, int family);

/* Folds its addresses, clears a place for the signature, and mends its checksums. `packet` has its
 * whole length and a zero byte after it. Returns NULL, or why no router would forward it. */
const char *packet_adapt(uint8_t *packet, const struct space *space,
                         struct recorded_packet *header);
