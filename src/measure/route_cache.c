#include "route_cache.h"

#include <math.h>

struct route_cache route_cache_of(struct route_cache_counters moved)
{
    return (struct route_cache){
        .entries = moved.entries,
        .limit = moved.limit,
        .hits = moved.in_hit,
        .misses = moved.in_slow_tot + moved.in_no_route,
        .collections = moved.gc_total - moved.gc_ignored,
        .overflows = moved.gc_dst_overflow,
    };
}

void route_cache_add(struct route_cache *sum, const struct route_cache *more)
{
    sum->entries = fmax(sum->entries, more->entries);
    sum->hits += more->hits;
    sum->misses += more->misses;
    sum->collections += more->collections;
    sum->overflows += more->overflows;
}

json_t *route_cache_json(const struct route_cache *cache)
{
    if (isnan(cache->entries))
        return json_null();
    return json_pack(
        "{s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "entries", json_rounded(cache->entries), "limit",
        json_rounded(cache->limit), "hits", json_rounded(cache->hits), "misses",
        json_rounded(cache->misses), "miss_ratio",
        json_measured(round(1e4 * cache->misses / (cache->hits + cache->misses)) / 1e4),
        "collections", json_rounded(cache->collections), "overflows",
        json_rounded(cache->overflows));
}
