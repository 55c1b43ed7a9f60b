/* A route table of one family. Its order is by address, a prefix before the longer ones in it. */
#pragma once

#include "packet/space.h"

struct table {
    int family;
    struct prefix *prefixes; /* distinct, and in ascending order unless stated otherwise */
    size_t count;
    size_t set_aside; /* left out because the space reserves them */
};

void table_free(struct table *table);

/* A copy of real prefixes for one space: folded if asked, merged, and without reserved ones. */
struct table table_in_space(const struct table *real, bool folded);

/* Puts the prefixes in an order that `seed` decides. */
void table_shuffle(struct table *table, uint64_t seed);

/* Sorts the table and merges equal prefixes. It takes one pass if they are in order already. */
void table_sort(struct table *table);

/* A sorted copy of `table` that also holds a few `extra` prefixes. The caller frees it. */
struct table table_sorted_with(const struct table *table, const struct prefix *extra, size_t count);

/* Whether the sorted table holds exactly this prefix. */
bool table_holds(const struct table *table, const struct prefix *prefix);

/* Adds to a table that began empty and has grown in no other way. */
void table_append(struct table *table, const struct prefix *prefix);

/* Of `count` sorted prefixes that agree before `bit` (0 is the highest), how many have it clear. */
size_t count_bit_clear(const struct prefix *prefixes, size_t count, unsigned bit);

static inline address_bits address_bit(unsigned bit)
{
    return (address_bits)1 << (127 - bit);
}
