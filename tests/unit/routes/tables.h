/* Tables for tests, and a longest-prefix match that is too simple to be wrong. */
#pragma once

#include "unit.h"

#include "common/memory.h"
#include "common/random.h"
#include "routes/depth.h"
#include "routes/load.h"
#include "routes/misses.h"
#include "routes/read/content.h"
#include "routes/read/words.h"

/* From text such as "10.0.0.0/8 10.1.0.0/16". */
static inline struct table table_of(int family, const char *text)
{
    struct table table = {.family = family};
    for (struct word word = word_next(&text); word.size; word = word_next(&text)) {
        struct destination destination;
        assert_true(destination_parse(word, &destination));
        struct prefix prefix = prefix_make(destination.bits, destination.length);
        table_append(&table, &prefix);
    }
    table_sort(&table);
    return table;
}

static inline struct table loaded(struct table_request request)
{
    struct table table;
    if (!table_load(&request, &table))
        fail_msg("%s\n", failure_message());
    return table;
}

static inline bool tables_equal(const struct table *left, const struct table *right)
{
    return left->count == right->count &&
           (!left->count ||
            memcmp(left->prefixes, right->prefixes, left->count * sizeof *left->prefixes) == 0);
}

static inline struct prefix random_inside(const struct prefix *outer, unsigned length,
                                          uint64_t *random)
{
    address_bits noise = (address_bits)random_next(random) << 64;
    noise |= random_next(random);
    return prefix_make(prefix_bits(outer) | (noise & ~length_mask(outer->length)), length);
}

static inline const struct prefix *longest_match(const struct table *table,
                                                 const struct prefix *address)
{
    const struct prefix *best = NULL;
    for (size_t i = 0; i < table->count; i++)
        if (prefix_contains(&table->prefixes[i], address) &&
            (!best || table->prefixes[i].length > best->length))
            best = &table->prefixes[i];
    return best;
}
