/* Finds the packet inside whatever tags and tunnel a frame has come back with. */
#pragma once

#include "encapsulation.h"

/* An encapsulation as it was found, cut down so that two compare as bytes. */
struct envelope {
    uint16_t vlans[VLANS_MAX];
    uint32_t tunnel, id;
    uint32_t destination; /* the last word of the outer address, or 0 */
};

struct dissection {
    struct envelope envelope;
    uint16_t shift; /* how much later than in a bare frame the packet starts */
    bool damaged;   /* a checksum or a length of the tunnel's is wrong */
};

struct envelope envelope_of(const struct encapsulation *encapsulation, int family);

static inline bool envelopes_are_equal(const struct envelope *first, const struct envelope *second)
{
    return memcmp(first, second, sizeof *first) == 0;
}

/* A frame that holds no IP packet gets all zeros. It reads no further than `length`. */
void dissect(const uint8_t *frame, size_t length, struct dissection *found);
