/* The unrouted addresses of a table. */
#include "tables.h"

static struct table misses_of(const struct table *table, const struct space *space)
{
    struct table misses;
    assert_true(table_misses(table, space, 1, &misses));
    return misses;
}

static void check_misses(const char *name, bool folded)
{
    AUTO(table_free)
    struct table table = loaded((struct table_request){.name = name, .folded = folded});
    struct space space = space_make(table.family, folded);
    table_shuffle(&table, 1);
    AUTO(table_free) struct table misses = misses_of(&table, &space);
    AUTO(table_free)
    struct table used = table_sorted_with(&table, space.reserved, space.reserved_count);
    table_sort(&misses);
    for (size_t i = 0; i < misses.count; i++) {
        const struct prefix *miss = &misses.prefixes[i];
        assert_true(prefix_contains(&space.range, miss));
        assert_null(longest_match(&used, miss));
        for (size_t j = 0; j < used.count; j++)
            assert_false(prefix_contains(miss, &used.prefixes[j]));
    }
}

static void misses_touch_no_route_and_nothing_reserved(void **state)
{
    (void)state;
    const char *names[] = {"view4:500", "view6:500", "hosts4:500", "hosts6:500"};
    for (size_t i = 0; i < 2 * COUNT_OF(names); i++)
        check_misses(names[i / 2], i % 2);
}

static void gaps_are_taken_in_proportion_to_their_size(void **state)
{
    (void)state;
    struct space space = space_make(4, true);
    AUTO(table_free) struct table table = table_of(4, "248.0.0.0/5 244.0.0.0/8");
    AUTO(table_free) struct table gaps = table_of(4, "240.0.0.0/6 245.0.0.0/8 246.0.0.0/7");
    AUTO(table_free) struct table misses = misses_of(&table, &space);
    const size_t sevenths[] = {4, 1, 2};
    for (size_t gap = 0; gap < COUNT_OF(sevenths); gap++) {
        size_t taken = 0, due = misses.count * sevenths[gap] / 7;
        for (size_t i = 0; i < misses.count; i++)
            taken += prefix_contains(&gaps.prefixes[gap], &misses.prefixes[i]);
        assert_in_range(taken, due - 1, due + 1);
    }
}

static void a_table_that_covers_everything_is_refused(void **state)
{
    (void)state;
    struct space space4 = space_make(4, false), space6 = space_make(6, false);
    AUTO(table_free)
    struct table halves = table_of(4, "0.0.0.0/1 128.0.0.0/2 192.0.0.0/3 240.0.0.0/4");
    AUTO(table_free) struct table wide = table_of(6, "::/0 2001:db8::/32 fc00::/7");
    struct table misses;
    assert_false(table_misses(&halves, &space4, 1, &misses));
    assert_false(table_misses(&wide, &space6, 1, &misses));
    assert_non_null(strstr(failure_message(), "every address"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(misses_touch_no_route_and_nothing_reserved),
        cmocka_unit_test(gaps_are_taken_in_proportion_to_their_size),
        cmocka_unit_test(a_table_that_covers_everything_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
