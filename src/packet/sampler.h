/* Draws addresses from a set of prefixes, for traffic and lookups alike. The address of frame N is
 * a pure function of the seed and N, so a receiver can work out what each frame should hold. */
#pragma once

#include "space.h"
#include "vector.h"

enum { ADDRESS_WORDS_MAX = 4, ZIPF_STEP_BITS = 12 };

/* Prefixes laid out for drawing: first those with a route, then those without. */
struct prefix_set {
    int family;
    uint32_t routed, unrouted;
    uint32_t *words; /* for each prefix, its address and then its host mask, in network order */
    /* For IPv4 prefixes that all start with a 1, as folded ones do, the same in half the space: the
     * other bits, then a 1 where the prefix ends. Otherwise NULL. */
    uint32_t *packed;
};

struct prefix_set prefix_set_make(int family, const struct prefix *prefixes, size_t count,
                                  size_t unrouted);
bool prefix_set_is_one_address(const struct prefix_set *set);
void prefix_set_free(struct prefix_set *set);

struct sampler_options {
    uint64_t seed;
    bool zipf;   /* the Kth routed prefix is chosen with weight 1/K, and not uniformly */
    double hits; /* the share drawn from the routed prefixes */
};

struct sampler {
    const struct prefix_set *set;
    uint32_t pick_key, miss_key, host_keys[ADDRESS_WORDS_MAX];
    uint32_t miss_below;
    size_t avoided_count;
    uint32_t avoided[RESERVED_MAX][2 * ADDRESS_WORDS_MAX];
    bool zipf;
    uint32_t zipf_ranks;                            /* what the steps were last worked out for */
    uint64_t zipf_steps[(1 << ZIPF_STEP_BITS) + 1]; /* the inverse CDF, in 1/2^16 of a rank */
};

/* words[W][I] is the Wth 32 bits of the Ith address, in network order. */
struct address_batch {
    uint32_t words[ADDRESS_WORDS_MAX][BATCH];
} CACHE_ALIGNED;

static inline unsigned address_words(int family)
{
    return family_bits(family) / 32;
}

/* `sampler` is all zeros, or has been used before. No address drawn is reserved in `space`, unless
 * the set's first prefix is: it then names hosts on the lab's links. Otherwise no prefix may be
 * wholly reserved, or drawing never ends. */
void sampler_init(struct sampler *sampler, const struct prefix_set *set, const struct space *space,
                  const struct sampler_options *options);

/* The prefixes of a run of frames, chosen early so that the CPU can fetch them meanwhile. */
struct lookahead {
    uint32_t picks[BATCH];
    uint32_t first;
    size_t lanes; /* 0 at first */
};

void sampler_look_ahead(const struct sampler *sampler, uint32_t first, size_t count,
                        struct lookahead *ahead);

/* `numbers` has BATCH items, of which `count` matter. `ahead` is NULL unless they are consecutive.
 */
void sampler_draw(const struct sampler *sampler, const uint32_t *numbers, size_t count,
                  const struct lookahead *ahead, struct address_batch *batch);

/* How many of `count` frames from number `first` have no route on purpose. */
size_t sampler_misses(const struct sampler *sampler, uint32_t first, size_t count);
