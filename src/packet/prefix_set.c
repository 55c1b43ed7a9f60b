#include "prefix_set.h"

#include <stdlib.h>

#include "columns.h"
#include "common/memory.h"
#include "common/random.h"

void prefix_lay_out(const struct prefix *prefix, size_t words, uint32_t *out)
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

void prefixes_shuffle(struct prefix *prefixes, size_t count, uint64_t seed)
{
    for (size_t left = count; left > 1; left--) {
        struct prefix *chosen = &prefixes[random_below(&seed, left)], swapped = *chosen;
        *chosen = prefixes[left - 1];
        prefixes[left - 1] = swapped;
    }
}

static uint32_t *sort_by_word(const struct prefix_set *set)
{
    const size_t words = 2 * (size_t)address_words(set->family),
                 length = prefix_set_array_words(set);
    uint32_t *arrays = allocate_huge(words * length * sizeof *arrays);
    for (size_t i = 0; i < length; i++)
        for (size_t word = 0; word < words; word++)
            arrays[word * length + i] = set->words[i % set->routed * words + word];
    return arrays;
}

struct prefix_set prefix_set_make(int family, const struct prefix *prefixes, size_t count,
                                  size_t unrouted)
{
    size_t words = address_words(family);
    struct prefix_set set = {family,
                             (uint32_t)(count - unrouted),
                             (uint32_t)unrouted,
                             allocate_huge((count * 2 * words + GROUP_WORDS) * sizeof *set.words),
                             family == 4 ? pack(prefixes, count) : NULL,
                             NULL};
    for (size_t i = 0; i < count; i++)
        prefix_lay_out(&prefixes[i], words, &set.words[i * 2 * words]);
    if (family == 6 && set.routed >= LARGE_SET_PREFIXES)
        set.by_word = sort_by_word(&set);
    return set;
}

struct prefix prefix_set_first(const struct prefix_set *set)
{
    size_t words = address_words(set->family);
    struct prefix first = {.length = (uint8_t)family_bits(set->family)};
    memcpy(first.address, set->words, 4 * words);
    for (size_t word = 0; word < words; word++)
        first.length -= (uint8_t)__builtin_popcount(set->words[words + word]);
    return first;
}

bool prefix_set_is_one_address(const struct prefix_set *set)
{
    return prefix_set_is_single(set) && prefix_set_first(set).length == family_bits(set->family);
}

void prefix_set_free(struct prefix_set *set)
{
    free(set->words);
    free(set->packed);
    free(set->by_word);
    *set = (struct prefix_set){0};
}
