#include "sampler.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"

enum { ZIPF_FRACTION_BITS = 16 };

static void lay_out(const struct prefix *prefix, size_t words, uint32_t *out)
{
    struct prefix host_mask = prefix_make(~length_mask(prefix->length), 128);
    memcpy(out, prefix->address, 4 * words);
    memcpy(out + words, host_mask.address, 4 * words);
}

static uint32_t *pack(const struct prefix *prefixes, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!(prefixes[i].address[0] & 0x80))
            return NULL;
    uint32_t *packed = allocate_huge(count * sizeof *packed);
    for (size_t i = 0; i < count; i++)
        packed[i] =
            (uint32_t)(prefix_bits(&prefixes[i]) >> 96) << 1 | 1U << (32 - prefixes[i].length);
    return packed;
}

struct prefix_set prefix_set_make(int family, const struct prefix *prefixes, size_t count,
                                  size_t unrouted)
{
    size_t words = address_words(family);
    struct prefix_set set = {family, (uint32_t)(count - unrouted), (uint32_t)unrouted,
                             allocate_huge(count * 2 * words * sizeof *set.words),
                             family == 4 ? pack(prefixes, count) : NULL};
    for (size_t i = 0; i < count; i++)
        lay_out(&prefixes[i], words, &set.words[i * 2 * words]);
    return set;
}

static struct prefix first_prefix(const struct prefix_set *set)
{
    size_t words = address_words(set->family);
    struct prefix first = {.length = (uint8_t)family_bits(set->family)};
    memcpy(first.address, set->words, 4 * words);
    for (size_t word = 0; word < words; word++)
        first.length -= (uint8_t)__builtin_popcount(set->words[words + word]);
    return first;
}

static bool is_single(const struct prefix_set *set)
{
    return set->routed + set->unrouted == 1;
}

bool prefix_set_is_one_address(const struct prefix_set *set)
{
    return is_single(set) && first_prefix(set).length == family_bits(set->family);
}

void prefix_set_free(struct prefix_set *set)
{
    free(set->words);
    free(set->packed);
    *set = (struct prefix_set){0};
}

/* The harmonic numbers, continued between whole ranks; exact where the series is poor. */
static double harmonic(uint32_t rank)
{
    return rank < 2 ? rank
                    : log(rank + 0.5) + 0.5772156649015329 + 1 / (24 * (rank + 0.5) * (rank + 0.5));
}

static void tabulate_zipf(struct sampler *sampler)
{
    const size_t steps = COUNT_OF(sampler->zipf_steps) - 1;
    uint32_t count = sampler->zipf_ranks = sampler->set->routed;
    for (size_t step = 0; step <= steps; step++) {
        double weight = harmonic(count) * (double)step / (double)steps;
        uint32_t low = 0, high = count; /* harmonic(low) <= weight <= harmonic(high) */
        while (high - low > 1) {
            uint32_t middle = low + (high - low) / 2;
            *(harmonic(middle) <= weight ? &low : &high) = middle;
        }
        double rank = low + (weight - harmonic(low)) / (harmonic(high) - harmonic(low));
        sampler->zipf_steps[step] = (uint64_t)ldexp(fmin(rank, count), ZIPF_FRACTION_BITS);
    }
}

void sampler_init(struct sampler *sampler, const struct prefix_set *set, const struct space *space,
                  const struct sampler_options *options)
{
    uint64_t state = options->seed;
    sampler->set = set;
    sampler->pick_key = (uint32_t)random_next(&state);
    sampler->miss_key = (uint32_t)random_next(&state);
    for (size_t word = 0; word < ADDRESS_WORDS_MAX; word++)
        sampler->host_keys[word] = (uint32_t)random_next(&state);
    sampler->miss_below = set->unrouted ? (uint32_t)((1 - options->hits) * UINT32_MAX) : 0;
    struct prefix first = first_prefix(set);
    sampler->avoided_count = space_reserves(space, &first) ? 0 : space->reserved_count;
    for (size_t i = 0; i < sampler->avoided_count; i++)
        lay_out(&space->reserved[i], address_words(set->family), sampler->avoided[i]);
    sampler->zipf = options->zipf;
    if (sampler->zipf && sampler->zipf_ranks != set->routed)
        tabulate_zipf(sampler);
}

ALWAYS_INLINE uint32_t scale(uint32_t random, uint32_t limit)
{
    return (uint32_t)((uint64_t)random * limit >> 32);
}

ALWAYS_INLINE uint32_t zipf_rank(const uint64_t *steps, uint32_t random)
{
    const unsigned rest_bits = 32 - ZIPF_STEP_BITS;
    const uint64_t *step = &steps[random >> rest_bits];
    uint64_t rest = random & ((1U << rest_bits) - 1);
    return (uint32_t)((step[0] + ((step[1] - step[0]) * rest >> rest_bits)) >> ZIPF_FRACTION_BITS);
}

ALWAYS_INLINE bool is_miss(const struct sampler *sampler, uint32_t number)
{
    return scramble(number + sampler->miss_key) < sampler->miss_below;
}

/* Chooses a prefix for each frame. */
ALWAYS_INLINE void pick(const struct sampler *sampler, const uint32_t *restrict numbers,
                        size_t lanes, uint32_t *restrict picks)
{
    const uint32_t key = sampler->pick_key;
    const uint32_t routed = sampler->set->routed, unrouted = sampler->set->unrouted;
    if (sampler->zipf)
        for (size_t i = 0; i < lanes; i++)
            picks[i] = zipf_rank(sampler->zipf_steps, scramble(numbers[i] + key));
    else
        for (size_t i = 0; i < lanes; i++)
            picks[i] = scale(scramble(numbers[i] + key), routed);
    if (sampler->miss_below)
        for (size_t i = 0; i < lanes; i++) {
            uint32_t miss = routed + scale(scramble(numbers[i] + key), unrouted);
            picks[i] = is_miss(sampler, numbers[i]) ? miss : picks[i];
        }
}

ALWAYS_INLINE bool lies_in(const uint32_t *prefix, const struct address_batch *batch, size_t i,
                           const size_t words)
{
    uint32_t differences = 0;
    for (size_t word = 0; word < words; word++)
        differences |= (batch->words[word][i] ^ prefix[word]) & ~prefix[words + word];
    return !differences;
}

/* A quick look at the prefix's last word alone, which nearly always rules the whole batch out. */
ALWAYS_INLINE bool may_hold_any(const uint32_t *prefix, const struct address_batch *batch,
                                size_t lanes, const size_t words)
{
    size_t word = words - 1;
    while (word && prefix[words + word] == UINT32_MAX)
        word--;
    const uint32_t bits = prefix[word], mask = ~prefix[words + word];
    uint32_t least = UINT32_MAX;
    for (size_t i = 0; i < lanes; i++) {
        uint32_t differences = (batch->words[word][i] ^ bits) & mask;
        least = differences < least ? differences : least;
    }
    return !least;
}

/* `prefixes` moves on by `stride` words for each frame; 0 gives them all the same one. */
ALWAYS_INLINE void fill_hosts(const struct sampler *sampler, const uint32_t *restrict prefixes,
                              const size_t stride, const uint32_t *restrict numbers, size_t lanes,
                              struct address_batch *restrict batch, const size_t words)
{
    for (size_t i = 0; i < lanes; i++)
        for (size_t word = 0; word < words; word++) {
            const uint32_t *prefix = &prefixes[i * stride];
            uint32_t random = scramble(numbers[i] + sampler->host_keys[word]);
            batch->words[word][i] = prefix[word] | (random & prefix[words + word]);
        }
}

ALWAYS_INLINE void fill_packed(const struct sampler *sampler, const uint32_t *restrict picks,
                               const uint32_t *restrict numbers, size_t lanes,
                               struct address_batch *restrict batch)
{
    const uint32_t *restrict packed = sampler->set->packed;
    for (size_t i = 0; i < lanes; i++) {
        uint32_t prefix = packed[picks[i]], end = prefix & -prefix;
        uint32_t host = scramble(numbers[i] + sampler->host_keys[0]) & (end - 1);
        batch->words[0][i] = htobe32(1U << 31 | (prefix ^ end) >> 1 | host);
    }
}

/* Draws again, within the same prefix, wherever an address is reserved. With no `picks`, that is
 * the first prefix. */
ALWAYS_INLINE void avoid_reserved(const struct sampler *sampler, const uint32_t *picks,
                                  const uint32_t *numbers, size_t lanes,
                                  struct address_batch *restrict batch, const size_t words)
{
    bool suspect = false;
    for (size_t r = 0; r < sampler->avoided_count; r++)
        suspect |= may_hold_any(sampler->avoided[r], batch, lanes, words);
    for (size_t i = 0; suspect && i < lanes; i++) {
        uint64_t state = (uint64_t)sampler->host_keys[0] << 32 | numbers[i];
        const uint32_t *prefix = &sampler->set->words[picks ? picks[i] * 2 * words : 0];
        for (size_t r = 0; r < sampler->avoided_count;) {
            if (!lies_in(sampler->avoided[r++], batch, i, words))
                continue;
            for (size_t word = 0; word < words; word++)
                batch->words[word][i] =
                    prefix[word] | ((uint32_t)random_next(&state) & prefix[words + word]);
            r = 0;
        }
    }
}

ALWAYS_INLINE void draw(const struct sampler *sampler, const uint32_t *numbers, size_t lanes,
                        const uint32_t *picks, struct address_batch *batch, const size_t words)
{
    const uint32_t *prefixes = sampler->set->words;
    if (is_single(sampler->set)) {
        picks = NULL;
        fill_hosts(sampler, prefixes, 0, numbers, lanes, batch, words);
    } else if (words == 1 && sampler->set->packed) {
        fill_packed(sampler, picks, numbers, lanes, batch);
    } else {
        const size_t stride = 2 * words;
        uint32_t chosen[BATCH * 2 * ADDRESS_WORDS_MAX] CACHE_ALIGNED;
        for (size_t i = 0; i < lanes; i++)
            memcpy(&chosen[i * stride], &prefixes[picks[i] * stride], 4 * stride);
        fill_hosts(sampler, chosen, stride, numbers, lanes, batch, words);
    }
    avoid_reserved(sampler, picks, numbers, lanes, batch, words);
}

FOR_EACH_CPU void sampler_draw(const struct sampler *sampler, const uint32_t *numbers, size_t count,
                               const struct lookahead *ahead, struct address_batch *batch)
{
    uint32_t fresh[BATCH] CACHE_ALIGNED;
    size_t lanes = whole_lanes(count);
    bool picked = ahead && ahead->first == numbers[0] && ahead->lanes >= lanes;
    if (!picked && !is_single(sampler->set))
        pick(sampler, numbers, lanes, fresh);
    if (sampler->set->family == 4)
        draw(sampler, numbers, lanes, picked ? ahead->picks : fresh, batch, 1);
    else
        draw(sampler, numbers, lanes, picked ? ahead->picks : fresh, batch, 4);
}

ALWAYS_INLINE void prefetch(const uint32_t *prefixes, const uint32_t *picks, size_t lanes,
                            const size_t stride)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        __builtin_prefetch(&prefixes[picks[i] * stride]);
}

FOR_EACH_CPU void sampler_look_ahead(const struct sampler *sampler, uint32_t first, size_t count,
                                     struct lookahead *ahead)
{
    if (is_single(sampler->set))
        return;
    uint32_t numbers[BATCH] CACHE_ALIGNED;
    size_t lanes = whole_lanes(count);
    for (uint32_t i = 0; i < lanes; i++)
        numbers[i] = first + i;
    pick(sampler, numbers, lanes, ahead->picks);
    ahead->first = first;
    ahead->lanes = lanes;
    if (sampler->set->packed)
        prefetch(sampler->set->packed, ahead->picks, lanes, 1);
    else if (sampler->set->family == 4)
        prefetch(sampler->set->words, ahead->picks, lanes, 2);
    else
        prefetch(sampler->set->words, ahead->picks, lanes, 8);
}

FOR_EACH_CPU size_t sampler_misses(const struct sampler *sampler, uint32_t first, size_t count)
{
    uint32_t misses = 0;
    if (sampler->miss_below)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            misses += is_miss(sampler, first + i);
    return misses;
}
