#include "table.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "packet/prefix_set.h"

void table_free(struct table *table)
{
    free(table->prefixes);
    table->prefixes = NULL;
    table->count = 0;
}

static int compare(const void *left, const void *right)
{
    address_bits left_bits = prefix_bits(left), right_bits = prefix_bits(right);
    if (left_bits != right_bits)
        return left_bits < right_bits ? -1 : 1;
    return ((const struct prefix *)left)->length - ((const struct prefix *)right)->length;
}

static bool is_sorted(const struct table *table)
{
    for (size_t i = 1; i < table->count; i++)
        if (compare(&table->prefixes[i - 1], &table->prefixes[i]) > 0)
            return false;
    return true;
}

void table_sort(struct table *table)
{
    if (!is_sorted(table))
        qsort(table->prefixes, table->count, sizeof *table->prefixes, compare);
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++)
        if (!kept || compare(&table->prefixes[kept - 1], &table->prefixes[i]) != 0)
            table->prefixes[kept++] = table->prefixes[i];
    table->count = kept;
}

struct table table_sorted_with(const struct table *table, const struct prefix *extra, size_t count)
{
    struct table copy = *table;
    copy.prefixes = allocate(table->count + count, sizeof *copy.prefixes);
    if (table->count)
        memcpy(copy.prefixes, table->prefixes, table->count * sizeof *copy.prefixes);
    table_sort(&copy);
    for (size_t i = 0; i < count; i++) {
        if (table_holds(&copy, &extra[i]))
            continue;
        size_t at = copy.count++;
        for (; at && compare(&copy.prefixes[at - 1], &extra[i]) > 0; at--)
            copy.prefixes[at] = copy.prefixes[at - 1];
        copy.prefixes[at] = extra[i];
    }
    return copy;
}

bool table_holds(const struct table *table, const struct prefix *prefix)
{
    return table->count && bsearch(prefix, table->prefixes, table->count, sizeof *prefix, compare);
}

void table_append(struct table *table, const struct prefix *prefix)
{
    /* The room is the next power of two, so it need not be stored. */
    if ((table->count & (table->count - 1)) == 0)
        table->prefixes = reallocate(table->prefixes, 2 * table->count, sizeof *prefix);
    table->prefixes[table->count++] = *prefix;
}

size_t count_bit_clear(const struct prefix *prefixes, size_t count, unsigned bit)
{
    size_t low = 0;
    while (low < count) {
        size_t middle = low + (count - low) / 2;
        if (prefixes[middle].address[bit / 8] & 0x80 >> bit % 8)
            count = middle;
        else
            low = middle + 1;
    }
    return low;
}

struct table table_in_space(const struct table *real, bool folded)
{
    struct space space = space_make(real->family, folded);
    struct table table = {.family = real->family};
    table.prefixes = allocate(real->count, sizeof *table.prefixes);
    for (size_t i = 0; i < real->count; i++) {
        struct prefix prefix = real->prefixes[i];
        if (folded)
            prefix = prefix_fold(&prefix, real->family);
        if (space_reserves(&space, &prefix))
            table.set_aside++;
        else
            table.prefixes[table.count++] = prefix;
    }
    table_sort(&table);
    return table;
}

void table_shuffle(struct table *table, uint64_t seed)
{
    prefixes_shuffle(table->prefixes, table->count, seed);
}
