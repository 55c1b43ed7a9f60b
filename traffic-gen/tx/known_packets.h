/* Knows the packets of a capture that have no room for a signature, by their content. */
#pragma once

#include "packet/stamp.h"

/* Empty when all zeros. */
struct known_packets {
    uint64_t *digests; /* a hash table, in which 0 is a free slot */
    size_t slots;
};

/* With room for that many. */
struct known_packets known_packets_make(size_t count);
void known_packets_free(struct known_packets *known);

/* The frame's packet ends at `end`. Its first 14 bytes do not matter. */
void known_packets_add(struct known_packets *known, const uint8_t *frame, size_t end);
/* OUTCOME_CORRUPTED for one that it does not know. */
enum outcome known_packets_find(const struct known_packets *known, const uint8_t *frame,
                                size_t end);
