/* The DUT's health through a flood, from the samples that its agent kept. */
#pragma once

#include "lab/lab.h"
#include "route_cache.h"

#define HEALTH_PERIOD_NS (100 * MILLISECOND_NS)

bool health_watch(struct lab *lab);
/* The caller frees `samples`, even on failure. */
bool health_collect(struct lab *lab, struct health_samples *samples);

/* What the samples say of one stretch of time. Each is NaN where they do not. */
struct health {
    double idle_ratio; /* of the busiest core */
    double busy_ns;    /* of all cores */
    double delay_ns;   /* how late the userland thread woke, at worst */
    double conntrack_entries, conntrack_limit, evictions, neighbor_entries, neighbor_limit;
    double memory_bytes;
    struct route_cache route_cache;
};

/* `cores` may be NULL; otherwise it gets "idle" and "softirq", each a share for every core. */
struct health health_between(const struct health_samples *all, int64_t from_ns, int64_t end_ns,
                             json_t *cores);
