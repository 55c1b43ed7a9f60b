/* Ascending order for prefixes: by address, and a prefix before the longer ones inside it. */
#pragma once

#include "table.h"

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
