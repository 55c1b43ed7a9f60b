/* Draws addresses from a set of prefixes, for traffic and lookups alike. The address of frame N is
 * a pure function of the seed and N, so a receiver can work out what each frame should hold. */
#pragma once

#include "columns.h"
#include "prefix_set.h"
#include "space.h"

enum { ADDRESS_WORDS_MAX = 4 };

struct sampler_options {
    uint64_t seed;
    bool zipf;   /* the Kth routed prefix is chosen with weight 1/K, and not uniformly */
    double hits; /* the share drawn from the routed prefixes */
};

struct sampler {
    const struct prefix_set *set;
    uint32_t pick_key, miss_key, host_key;
    uint32_t miss_below;
    size_t avoided_count;
    uint32_t avoided[RESERVED_MAX][2 * ADDRESS_WORDS_MAX];
    uint32_t zipf_span; /* see pick_by_zipf(); 0 for uniform draws */
};

/* words[W][I] is the Wth 32 bits of the Ith address, in network order. */
struct address_batch {
    word_column words[ADDRESS_WORDS_MAX];
} CACHE_ALIGNED;

/* No address drawn is reserved in `space`, unless
 * the set's first prefix is: it then names hosts on the lab's links. Otherwise no prefix may be
 * wholly reserved, or drawing never ends. */
void sampler_init(struct sampler *sampler, const struct prefix_set *set, const struct space *space,
                  const struct sampler_options *options);

/* The prefixes of the next frames, chosen early so that the CPU can fetch them meanwhile. */
struct lookahead {
    word_column picks;
    uint32_t first;
    size_t lanes; /* 0 at first */
} CACHE_ALIGNED;

/* `numbers` has BATCH items, of which `count` matter. `ahead` is NULL, unless they rise by one or
 * fall. `addresses` is like a batch's words. */
void sampler_draw(const struct sampler *sampler, const uint32_t *numbers, size_t count,
                  struct lookahead *ahead, word_column *addresses);

/* How many of `count` frames from number `first` have no route on purpose. */
size_t sampler_misses(const struct sampler *sampler, uint32_t first, size_t count);
