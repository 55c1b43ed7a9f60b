/* What the IPv4 route cache of a kernel before 3.6 did in some stretch of time. */
#pragma once

#include "model/dut_counters.h"

/* All are NaN where there is no cache. */
struct route_cache {
    double entries, limit; /* the most that it was seen to hold, and max_size */
    double hits, misses;   /* of frames that came in */
    double collections;    /* the runs of its garbage collector */
    double overflows;      /* the times that it was found full */
};

struct route_cache route_cache_of(struct route_cache_counters moved);
void route_cache_add(struct route_cache *sum, const struct route_cache *more);
/* An object with those members and "miss_ratio", or null. */
json_t *route_cache_json(const struct route_cache *cache);
