#include "misses.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/random.h"

enum { SAMPLES_MIN = 1 << 14, SAMPLES_MAX = 1 << 20 };

/* Lays the unrouted blocks end to end and takes the one under each of many evenly spaced marks,
 * so a block is taken in proportion to its size. Sizes are shares of all addresses. */
struct gap_walk {
    double passed;
    double next_mark, spacing;
    size_t wanted;
    struct table *taken;
};

static void pass_gap(struct gap_walk *walk, const struct prefix *gap)
{
    walk->passed += ldexp(1, -gap->length);
    while (walk->taken->count < walk->wanted && walk->next_mark < walk->passed) {
        table_append(walk->taken, gap);
        walk->next_mark += walk->spacing;
    }
}

/* `used` are the sorted prefixes that lie inside `block`. */
static void walk_gaps(struct gap_walk *walk, struct prefix block, const struct prefix *used,
                      size_t count)
{
    if (!count) {
        pass_gap(walk, &block);
    } else if (used[0].length > block.length) {
        size_t low = count_bit_clear(used, count, block.length);
        address_bits bits = prefix_bits(&block), high_bits = bits | address_bit(block.length);
        walk_gaps(walk, prefix_make(bits, block.length + 1U), used, low);
        walk_gaps(walk, prefix_make(high_bits, block.length + 1U), used + low, count - low);
    }
}

/* Drops what lies outside the range. A prefix that covers the range becomes the range. */
static void clip(struct table *table, const struct prefix *range)
{
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++) {
        if (prefix_contains(&table->prefixes[i], range))
            table->prefixes[kept++] = *range;
        else if (prefix_contains(range, &table->prefixes[i]))
            table->prefixes[kept++] = table->prefixes[i];
    }
    table->count = kept;
}

bool table_misses(const struct table *table, const struct space *space, uint64_t seed,
                  struct table *misses)
{
    AUTO(table_free)
    struct table used = table_sorted_with(table, space->reserved, space->reserved_count);
    clip(&used, &space->range);
    *misses = (struct table){.family = table->family};

    struct gap_walk measure = {.taken = misses};
    walk_gaps(&measure, space->range, used.prefixes, used.count);
    if (measure.passed == 0)
        return fail("the table has a route for every address, so none can miss");

    struct gap_walk walk = {.taken = misses};
    walk.wanted = MIN(MAX(table->count, SAMPLES_MIN), SAMPLES_MAX);
    walk.spacing = measure.passed / (double)walk.wanted;
    walk.next_mark = walk.spacing * random_fraction(&seed);
    walk_gaps(&walk, space->range, used.prefixes, used.count);
    return true;
}
