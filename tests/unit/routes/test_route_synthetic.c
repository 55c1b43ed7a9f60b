/* Synthetic tables, subsets and shuffles. */
#include "tables.h"

static const char *const kinds[] = {"view4", "view6", "hosts4", "sites6", "hosts6"};

static void check_exact(const char *kind, size_t count, bool folded)
{
    AUTO_FREE char *name = format_text("%s:%zu", kind, count);
    struct table_request request = {.name = name, .folded = folded, .seed = count};
    AUTO(table_free) struct table table = loaded(request);
    struct space space = space_make(table.family, folded);
    struct table outline;
    assert_true(table_check(&request, &outline));
    assert_int_equal(outline.family, table.family);
    assert_int_equal(outline.count, count);
    assert_int_equal(table.count, count);
    size_t faults = 0;
    for (const struct prefix *prefix = table.prefixes; prefix < table.prefixes + count; prefix++) {
        faults += prefix > table.prefixes && memcmp(prefix - 1, prefix, sizeof *prefix) >= 0;
        faults += space_reserves(&space, prefix) || !prefix_contains(&space.range, prefix);
        faults += (prefix_bits(prefix) & ~length_mask(prefix->length)) != 0;
    }
    assert_int_equal(faults, 0);
}

static void counts_are_exact_in_both_spaces(void **state)
{
    (void)state;
    const size_t counts[] = {1, 2, 3, 17, 1000, 100003};
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++)
        for (size_t i = 0; i < 2 * COUNT_OF(counts); i++)
            check_exact(kinds[kind], counts[i / 2], i % 2);
}

static void the_largest_view_spills_into_longer_lengths(void **state)
{
    (void)state;
    check_exact("view4", 10000000, true);
}

static void the_seed_decides_the_table_in_both_spaces(void **state)
{
    (void)state;
    const char *names[] = {"view4:5k", "view6:5k", "sites6:5k"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct table_request request = {.name = names[i], .seed = 1};
        AUTO(table_free) struct table real = loaded(request);
        AUTO(table_free) struct table placed = table_in_space(&real, true);
        request.folded = true;
        AUTO(table_free) struct table folded = loaded(request);
        request.seed = 2;
        AUTO(table_free) struct table other = loaded(request);
        assert_true(tables_equal(&placed, &folded));
        assert_false(tables_equal(&other, &folded));
    }
}

static void a_subset_is_drawn_from_the_whole_table(void **state)
{
    (void)state;
    struct table_request request = {.name = "hosts4:10k", .seed = 3};
    AUTO(table_free) struct table whole = loaded(request);
    request.subset = 1000;
    AUTO(table_free) struct table subset = loaded(request);
    assert_int_equal(subset.count, 1000);
    size_t in_first_half = 0;
    for (size_t i = 0; i < subset.count; i++) {
        assert_true(table_holds(&whole, &subset.prefixes[i]));
        in_first_half += prefix_bits(&subset.prefixes[i]) < prefix_bits(&whole.prefixes[5000]);
    }
    assert_in_range(in_first_half, 450, 550);
}

static void a_shuffle_changes_only_the_order(void **state)
{
    (void)state;
    struct table_request request = {.name = "view4:1k"};
    AUTO(table_free) struct table sorted = loaded(request);
    AUTO(table_free) struct table shuffled = loaded(request);
    table_shuffle(&shuffled, 1);
    assert_false(tables_equal(&shuffled, &sorted));
    table_sort(&shuffled);
    assert_true(tables_equal(&shuffled, &sorted));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(counts_are_exact_in_both_spaces),
        cmocka_unit_test(the_largest_view_spills_into_longer_lengths),
        cmocka_unit_test(the_seed_decides_the_table_in_both_spaces),
        cmocka_unit_test(a_subset_is_drawn_from_the_whole_table),
        cmocka_unit_test(a_shuffle_changes_only_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
