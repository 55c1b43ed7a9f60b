/* A trial's clock as signatures count it, and the slots of its timeline. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#include "common/memory.h"

struct trial_clock {
    unsigned shift; /* from ticks to the units of a signature's time */
    uint64_t start_units, slot_units;
    uint64_t timed_from_units;        /* frames sent before this, in the lead-in, are not timed */
    size_t slots;                     /* 0 for a trial with no timeline */
    size_t latency_from, latency_end; /* with one, only frames sent in these slots are timed */
};

/* Only for a trial with a timeline. A time past the last slot counts as in it. */
static inline size_t clock_slot(const struct trial_clock *clock, uint64_t units)
{
    uint64_t slot = (units - clock->start_units) / clock->slot_units;
    return slot < clock->slots ? slot : clock->slots - 1;
}

/* Replaces a count for each slot, or NULL, by zeros. */
static inline uint64_t *timeline_renew(uint64_t *counts, size_t slots)
{
    free(counts);
    return allocate(slots, sizeof *counts);
}
