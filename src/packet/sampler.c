#include "sampler.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

#include "common/random.h"

#define EULER_GAMMA 0.5772156649015329
#define OCTAVE (1 << (FLT_MANT_DIG - 1)) /* a step of a float's exponent */

static double harmonic(uint32_t rank)
{
    return log(rank + 0.5) + EULER_GAMMA + 1 / (24 * (rank + 0.5) * (rank + 0.5));
}

void sampler_init(struct sampler *sampler, const struct prefix_set *set, const struct space *space,
                  const struct sampler_options *options)
{
    uint64_t state = options->seed;
    sampler->set = set;
    sampler->pick_key = (uint32_t)random_next(&state);
    sampler->miss_key = (uint32_t)random_next(&state);
    sampler->host_key = (uint32_t)random_next(&state);
    sampler->miss_below = set->unrouted ? (uint32_t)((1 - options->hits) * UINT32_MAX) : 0;
    struct prefix first = prefix_set_first(set);
    sampler->avoided_count = space_reserves(space, &first) ? 0 : space->reserved_count;
    for (size_t i = 0; i < sampler->avoided_count; i++)
        prefix_lay_out(&space->reserved[i], address_words(set->family), sampler->avoided[i]);
    sampler->zipf_span = options->zipf ? (uint32_t)(harmonic(set->routed) * M_LOG2E * OCTAVE) : 0;
}

/* 2^x, for x in steps of 1 / OCTAVE. A polynomial covers the octave. */
ALWAYS_INLINE float power_of_two(uint32_t exponent)
{
    const float x = (float)(int32_t)(exponent % OCTAVE) / OCTAVE, square = x * x;
    union {
        float value;
        uint32_t bits;
    } power = {(1 + 0.6930321F * x) +
               square * ((0.2413798F + 0.0520324F * x) + 0.0135557F * square)};
    power.bits += exponent - exponent % OCTAVE;
    return power.value;
}

/* Inverts harmonic(), for ranks from 0, with each weight within 0.3%. A table would be exact, but
 * vectors cannot read one. Each step has a loop, since short chains of steps overlap better. */
ALWAYS_INLINE void pick_by_zipf(const struct sampler *sampler, const uint32_t *numbers,
                                size_t lanes, uint32_t *picks)
{
    const uint32_t key = sampler->pick_key, span = sampler->zipf_span;
    const uint32_t last = sampler->set->routed - 1;
    float powers[BATCH] CACHE_ALIGNED;
    FOR_EACH_LANE(i, lanes)
        picks[i] = scale_to(scramble(numbers[i] + key), span);
    FOR_EACH_LANE(i, lanes)
        powers[i] = power_of_two(picks[i] - (uint32_t)(EULER_GAMMA * M_LOG2E * OCTAVE));
    FOR_EACH_LANE(i, lanes) {
        uint32_t rank = (uint32_t)(int32_t)((powers[i] - 0.5F) - (1.0F / 24) / powers[i]);
        picks[i] = MIN(rank, last);
    }
    if (last >> 20) /* there floats lie too far apart to be even */
        FOR_EACH_LANE(i, lanes)
            picks[i] -= (picks[i] >> 12) * (scramble(numbers[i] - key) >> 24) >> 16;
}

ALWAYS_INLINE bool is_miss(const struct sampler *sampler, uint32_t number)
{
    return scramble(number + sampler->miss_key) < sampler->miss_below;
}

/* Without the factor, the first million runs would spread more evenly than chance has it. */
ALWAYS_INLINE uint32_t run_start(uint32_t key, uint32_t routed, uint32_t number)
{
    return scale_to(scramble(number / RUN_FRAMES * 0x9e3779b1 + key), routed);
}

/* Chooses a prefix for each frame. */
ALWAYS_INLINE void pick(const struct sampler *sampler, const uint32_t *numbers, size_t lanes,
                        uint32_t *picks)
{
    const uint32_t key = sampler->pick_key;
    const uint32_t routed = sampler->set->routed, unrouted = sampler->set->unrouted;
    if (sampler->zipf_span)
        pick_by_zipf(sampler, numbers, lanes, picks);
    else if (routed >= LARGE_SET_PREFIXES)
        FOR_EACH_LANE(i, lanes) {
            uint32_t place = run_start(key, routed, numbers[i]) + numbers[i] % RUN_FRAMES;
            picks[i] = MIN(place, place - routed);
        }
    else
        FOR_EACH_LANE(i, lanes)
            picks[i] = scale_to(scramble(numbers[i] + key), routed);
    if (sampler->miss_below)
        FOR_EACH_LANE(i, lanes) {
            uint32_t miss = routed + scale_to(scramble(numbers[i] + key), unrouted);
            picks[i] = is_miss(sampler, numbers[i]) ? miss : picks[i];
        }
}

ALWAYS_INLINE bool lies_in(const uint32_t *prefix, word_column *addresses, size_t i,
                           const size_t words)
{
    uint32_t differences = 0;
    for (size_t word = 0; word < words; word++)
        differences |= (addresses[word][i] ^ prefix[word]) & ~prefix[words + word];
    return !differences;
}

/* A prefix's last word alone, which nearly always rules a whole batch out. */
struct last_word {
    size_t word;
    uint32_t bits, mask;
};

ALWAYS_INLINE struct last_word last_word_of(const uint32_t *prefix, const size_t words)
{
    size_t word = words - 1;
    while (word && prefix[words + word] == UINT32_MAX)
        word--;
    return (struct last_word){word, prefix[word], ~prefix[words + word]};
}

ALWAYS_INLINE bool may_hold_any(struct last_word one, struct last_word other,
                                word_column *addresses, size_t lanes)
{
    uint32_t found = 0;
    FOR_EACH_LANE(i, lanes)
        found |= -(uint32_t)((addresses[one.word][i] & one.mask) == one.bits) |
                 -(uint32_t)((addresses[other.word][i] & other.mask) == other.bits);
    return found;
}

/* A frame's number has only 32 bits, so one scramble is enough for all words of an address. */
ALWAYS_INLINE uint32_t host_bits(uint32_t key, uint32_t number, size_t word)
{
    static const uint32_t odd[ADDRESS_WORDS_MAX] = {1, 0x9e3779b1, 0x7feb352d, 0x846ca68b};
    return scramble(number + key) * odd[word];
}

ALWAYS_INLINE void fill_from_one(const struct sampler *sampler, const uint32_t *numbers,
                                 size_t lanes, word_column *addresses, const size_t words)
{
    const uint32_t key = sampler->host_key;
    uint32_t prefix[2 * ADDRESS_WORDS_MAX] = {0};
    for (size_t word = 0; word < 2 * words; word++)
        prefix[word] = sampler->set->words[word];
    FOR_EACH_LANE(i, lanes) {
        const uint32_t number = numbers[i];
        for (size_t word = 0; word < words; word++)
            addresses[word][i] =
                prefix[word] | (host_bits(key, number, word) & prefix[words + word]);
    }
}

/* Reading a large table is a loop of its own, so that many cache misses overlap. */
ALWAYS_INLINE void fill_packed(const struct sampler *sampler, const uint32_t *picks,
                               const uint32_t *numbers, size_t lanes, word_column addresses)
{
    const uint32_t *packed = sampler->set->packed, key = sampler->host_key;
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        addresses[i] = packed[picks[i]];
    FOR_EACH_LANE(i, lanes) {
        uint32_t prefix = addresses[i], end = prefix & -prefix;
        addresses[i] =
            htobe32(1U << 31 | (prefix ^ end) >> 1 | (host_bits(key, numbers[i], 0) & (end - 1)));
    }
}

ALWAYS_INLINE void fill_from_table(const struct sampler *sampler, const uint32_t *picks,
                                   const uint32_t *numbers, size_t lanes, word_column *addresses,
                                   const size_t words)
{
    const uint32_t *table = sampler->set->words, key = sampler->host_key;
    word_column prefixes[2 * ADDRESS_WORDS_MAX] CACHE_ALIGNED;
    for (size_t lane = 0; lane < lanes; lane += TILE_FRAMES) {
        const uint8_t *entries[TILE_FRAMES];
        for (size_t i = 0; i < TILE_FRAMES; i++)
            entries[i] = (const uint8_t *)&table[picks[lane + i] * 2 * words];
        for (size_t word = 0; word < 2 * words; word += GROUP_WORDS)
            tile_load(&prefixes[word], lane, entries, 4 * word);
    }
    FOR_EACH_LANE(i, lanes) {
        const uint32_t number = numbers[i];
        for (size_t word = 0; word < words; word++)
            addresses[word][i] =
                prefixes[word][i] | (host_bits(key, number, word) & prefixes[words + word][i]);
    }
}

ALWAYS_INLINE bool are_whole_runs(const struct sampler *sampler, const uint32_t *numbers,
                                  size_t lanes)
{
    uint32_t next = numbers[0], differences = next % RUN_FRAMES;
    FOR_EACH_LANE(i, lanes)
        differences |= numbers[i] ^ next++;
    return !differences && !sampler->zipf_span && !sampler->miss_below;
}

/* What fill_from_table() gives, with no need to transpose. It also fetches the next batch's runs.
 */
ALWAYS_INLINE void fill_from_runs(const struct sampler *sampler, const uint32_t *numbers,
                                  size_t lanes, word_column *addresses)
{
    const struct prefix_set *set = sampler->set;
    const size_t words = ADDRESS_WORDS_MAX, length = prefix_set_array_words(set);
    const uint32_t key = sampler->host_key;
    for (size_t lane = 0; lane < lanes; lane += RUN_FRAMES) {
        const uint32_t *run =
            &set->by_word[run_start(sampler->pick_key, set->routed, numbers[lane])];
        const uint32_t *later = &set->by_word[run_start(sampler->pick_key, set->routed,
                                                        numbers[lane] + (uint32_t)lanes)];
        for (size_t word = 0; word < 2 * words; word++) {
            __builtin_prefetch(&later[word * length]);
            __builtin_prefetch(&later[word * length + RUN_FRAMES - 1]);
        }
        FOR_EACH_LANE(i, RUN_FRAMES) {
            const uint32_t number = numbers[lane + i];
            for (size_t word = 0; word < words; word++)
                addresses[word][lane + i] =
                    run[word * length + i] |
                    (host_bits(key, number, word) & run[(words + word) * length + i]);
        }
    }
}

ALWAYS_INLINE bool may_be_reserved(const struct sampler *sampler, word_column *addresses,
                                   size_t lanes, const size_t words)
{
    bool suspect = false;
    for (size_t r = 0; r < sampler->avoided_count; r += 2)
        suspect |= may_hold_any(
            last_word_of(sampler->avoided[r], words),
            last_word_of(sampler->avoided[MIN(r + 1, sampler->avoided_count - 1)], words),
            addresses, lanes);
    return suspect;
}

/* Draws again, within the same prefix, wherever an address is reserved. With no `picks`, that is
 * the first prefix. */
ALWAYS_INLINE void avoid_reserved(const struct sampler *sampler, const uint32_t *picks,
                                  const uint32_t *numbers, size_t lanes, word_column *addresses,
                                  const size_t words)
{
    const bool suspect = may_be_reserved(sampler, addresses, lanes, words);
    for (size_t i = 0; suspect && i < lanes; i++) {
        uint64_t state = (uint64_t)sampler->host_key << 32 | numbers[i];
        const uint32_t *prefix = &sampler->set->words[picks ? picks[i] * 2 * words : 0];
        for (size_t r = 0; r < sampler->avoided_count;) {
            if (!lies_in(sampler->avoided[r++], addresses, i, words))
                continue;
            for (size_t word = 0; word < words; word++)
                addresses[word][i] =
                    prefix[word] | ((uint32_t)random_next(&state) & prefix[words + word]);
            r = 0;
        }
    }
}

ALWAYS_INLINE void draw(const struct sampler *sampler, const uint32_t *numbers, size_t lanes,
                        const uint32_t *picks, word_column *addresses, const size_t words)
{
    if (!picks)
        fill_from_one(sampler, numbers, lanes, addresses, words);
    else if (words == 1 && sampler->set->packed)
        fill_packed(sampler, picks, numbers, lanes, *addresses);
    else
        fill_from_table(sampler, picks, numbers, lanes, addresses, words);
    avoid_reserved(sampler, picks, numbers, lanes, addresses, words);
}

ALWAYS_INLINE void look_ahead(const struct sampler *sampler, uint32_t first, size_t lanes,
                              struct lookahead *ahead)
{
    const struct prefix_set *set = sampler->set;
    const uint32_t *table = set->packed ?: set->words;
    const size_t stride = set->packed ? 1 : 2 * address_words(set->family);
    word_column numbers CACHE_ALIGNED;
    column_count(numbers, first, lanes);
    pick(sampler, numbers, lanes, ahead->picks);
    ahead->first = first;
    ahead->lanes = lanes;
    if (set->packed && !sampler->zipf_span)
        for (size_t i = 0; i < lanes; i += RUN_FRAMES) {
            __builtin_prefetch(&table[ahead->picks[i]]);
            __builtin_prefetch(&table[ahead->picks[i + RUN_FRAMES - 1]]);
        }
    else if (set->packed)
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; i++)
            __builtin_prefetch(&table[ahead->picks[i]]);
    else
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; i++)
            __builtin_prefetch(&table[ahead->picks[i] * stride]);
}

FOR_EACH_CPU void sampler_draw(const struct sampler *sampler, const uint32_t *numbers, size_t count,
                               struct lookahead *ahead, word_column *addresses)
{
    word_column fresh CACHE_ALIGNED;
    const size_t lanes = whole_lanes(count);
    if (sampler->set->by_word && are_whole_runs(sampler, numbers, lanes)) {
        fill_from_runs(sampler, numbers, lanes, addresses);
        if (!may_be_reserved(sampler, addresses, lanes, ADDRESS_WORDS_MAX))
            return;
    }
    const uint32_t *picks = prefix_set_is_single(sampler->set) ? NULL : fresh;
    if (ahead && ahead->lanes >= lanes && ahead->first == numbers[0] &&
        numbers[lanes - 1] - numbers[0] == lanes - 1)
        picks = ahead->picks;
    else if (picks)
        pick(sampler, numbers, lanes, fresh);
    if (sampler->set->family == 4)
        draw(sampler, numbers, lanes, picks, addresses, 1);
    else
        draw(sampler, numbers, lanes, picks, addresses, 4);
    if (ahead && sampler->set->routed >= LARGE_SET_PREFIXES)
        look_ahead(sampler, numbers[count - 1] + 1, lanes, ahead);
}

FOR_EACH_CPU size_t sampler_misses(const struct sampler *sampler, uint32_t first, size_t count)
{
    uint32_t misses = 0;
    if (sampler->miss_below)
        for (uint32_t i = 0; i < (uint32_t)count; i++)
            misses += is_miss(sampler, first + i);
    return misses;
}
