/* Folding, checked against a brute-force longest-prefix match over random nested tables. */
#include "tables.h"

enum { SEEDS = 100, ROUTES = 100, LOOKUPS = 200 };

/* The longest real prefix that loses no bit by folding. */
static unsigned lossless_length(int family)
{
    return family == 4 ? 28 : 83;
}

/* Each prefix lies inside an earlier one, or beside the lab's links, or anywhere. */
static struct table random_table(int family, unsigned longest, uint64_t *random)
{
    struct space space = space_make(family, false);
    struct table table = {.family = family};
    while (table.count < ROUTES) {
        struct prefix outer = random_below(random, 8) ? space.range : space.links;
        if (table.count && random_below(random, 3))
            outer = table.prefixes[random_below(random, table.count)];
        unsigned least = outer.length > 6 ? outer.length - 3U : 6;
        unsigned length = least + (unsigned)random_below(random, longest - least + 1);
        struct prefix prefix = random_inside(&outer, length, random);
        table_append(&table, &prefix);
    }
    table_sort(&table);
    return table;
}

static void check_lookups(int family, unsigned longest, uint64_t seed)
{
    struct space space = space_make(family, true), real_space = space_make(family, false);
    AUTO(table_free) struct table real = random_table(family, longest, &seed);
    AUTO(table_free) struct table folded = table_in_space(&real, true);
    for (size_t i = 0; i < LOOKUPS; i++) {
        const struct prefix *near = i % 4 ? &real.prefixes[i % real.count] : &real_space.range;
        struct prefix address = random_inside(near, family_bits(family), &seed);
        struct prefix moved = prefix_fold(&address, family);
        assert_true(prefix_contains(&space.range, &moved));
        if (space_reserves(&space, &moved))
            continue;
        const struct prefix *before = longest_match(&real, &address);
        const struct prefix *after = longest_match(&folded, &moved);
        /* A prefix that lost bits has grown, and takes its neighbors' addresses too. */
        if (longest > lossless_length(family) && after && after->length == family_bits(family))
            continue;
        assert_int_equal(before != NULL, after != NULL);
        if (before) {
            struct prefix expected = prefix_fold(before, family);
            assert_memory_equal(after, &expected, sizeof expected);
        }
    }
    if (longest <= lossless_length(family))
        assert_int_equal(folded.count + folded.set_aside, real.count);
}

static void folding_keeps_every_match(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < SEEDS; seed++) {
        for (int family = 4; family <= 6; family += 2) {
            check_lookups(family, lossless_length(family), seed);
            check_lookups(family, family_bits(family), seed);
        }
    }
}

static void check_placed(int family, bool folded, const char *real_text, const char *expected_text,
                         size_t set_aside)
{
    AUTO(table_free) struct table real = table_of(family, real_text);
    AUTO(table_free) struct table expected = table_of(family, expected_text);
    AUTO(table_free) struct table placed = table_in_space(&real, folded);
    assert_true(tables_equal(&placed, &expected));
    assert_int_equal(placed.set_aside, set_aside);
}

static void known_prefixes_fold_merge_and_are_set_aside(void **state)
{
    (void)state;
    check_placed(4, true, "0.0.0.0/0 192.0.2.1 192.0.2.2 198.18.5.0/24 198.16.0.0/14",
                 "240.0.0.0/4 252.0.0.32 252.97.0.0/18", 1);
    check_placed(4, false, "10.0.0.0/8 127.0.0.0/8 224.0.0.0/24 198.19.0.0/16", "10.0.0.0/8", 3);
    check_placed(6, true, "::/0 2000::/3 2001:db8::/32 2001:2::/64",
                 "2001:2::/48 2001:2:0:8:6dc0::/77", 1);
    check_placed(6, false, "fe80::/64 2001:db8::/32", "2001:db8::/32", 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(folding_keeps_every_match),
        cmocka_unit_test(known_prefixes_fold_merge_and_are_set_aside),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
