/* Prefixes laid out for drawing addresses from. */
#pragma once

#include <stddef.h>

#include "prefix.h"

/* From this many routed prefixes, each RUN_FRAMES frames take neighbors in the set, which must then
 * be in a random order. That spares the tester a cache miss for each frame. Each prefix is as
 * likely as ever, and no DUT's branch predictor could learn so many successions. */
enum { LARGE_SET_PREFIXES = 1 << 16, RUN_FRAMES = 16 };

/* First those with a route, then those without. */
struct prefix_set {
    int family;
    uint32_t routed, unrouted;
    uint32_t *words; /* for each prefix, its address and then its host mask, in network order */
    /* For IPv4 prefixes that all start with a 1, as folded ones do, the same in half the space: the
     * other bits, then a 1 where the prefix ends. Otherwise NULL. */
    uint32_t *packed;
    /* For a large set of IPv6, each of those eight words once more, in an array of its own that
     * repeats the first run after the last routed prefix. Otherwise NULL. */
    uint32_t *by_word;
};

static inline unsigned address_words(int family)
{
    return family_bits(family) / 32;
}

static inline bool prefix_set_is_single(const struct prefix_set *set)
{
    return set->routed + set->unrouted == 1;
}

/* Of one of the arrays in `by_word`. */
static inline size_t prefix_set_array_words(const struct prefix_set *set)
{
    return (size_t)set->routed + RUN_FRAMES;
}

/* Writes one as `words` has it. */
void prefix_lay_out(const struct prefix *prefix, size_t words, uint32_t *out);
void prefixes_shuffle(struct prefix *prefixes, size_t count, uint64_t seed);

struct prefix_set prefix_set_make(int family, const struct prefix *prefixes, size_t count,
                                  size_t unrouted);
struct prefix prefix_set_first(const struct prefix_set *set);
bool prefix_set_is_one_address(const struct prefix_set *set);
void prefix_set_free(struct prefix_set *set);
