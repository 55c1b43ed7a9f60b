/* The models of Linux's tries. tests/e2e/test_routes_shape.py compares IPv4's with the kernel. */
#include "tables.h"

static void check_deepest(int family, const char *routes, const char *expected_text)
{
    struct space space = space_make(family, false);
    AUTO(table_free) struct table table = table_of(family, routes);
    AUTO(table_free) struct table expected = table_of(family, expected_text);
    AUTO(table_free) struct table deepest = table_deepest(&table, &space);
    assert_true(tables_equal(&deepest, &expected));
}

/* Under the root is a fork at 2000::/3. On one side the links fork, at depth 2, and lie at 3.
 * On the other the three routes hang in a chain, at 2, 3 and 4. */
static void ipv6_counts_routes_and_forks(void **state)
{
    (void)state;
    const char *routes = "3000::/16 3000::/32 3000:0:1::/48";
    struct space space = space_make(6, false);
    AUTO(table_free) struct table table = table_of(6, routes);
    struct trie_depth depth = table_depth(&table, &space);
    assert_float_equal(depth.average, (3 + 3 + 2 + 3 + 4) / 5.0, 1e-6);
    assert_int_equal(depth.max, 4);
    check_deepest(6, routes, "3000:0:1::/48");
}

static void the_links_are_never_the_deepest(void **state)
{
    (void)state;
    check_deepest(6, "3000::/16", "3000::/16");
    check_deepest(4, "10.0.0.0/8", "10.0.0.0/8");
}

/* A node with two children has four slots, so it tests one bit more than parts them. */
static void an_ipv4_prefix_is_narrowed_to_what_reaches_its_leaf(void **state)
{
    (void)state;
    check_deepest(4, "10.0.0.0/8 10.0.1.0/24 10.64.0.0/16 11.0.0.0/8", "10.0.0.0/25 10.0.1.0/25");
}

static void the_deepest_are_routed_whatever_the_order(void **state)
{
    (void)state;
    const char *names[] = {"view4:1", "view4:20k", "view6:20k", "hosts4:100", "hosts6:100"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        AUTO(table_free)
        struct table table = loaded((struct table_request){.name = names[i], .folded = true});
        struct space space = space_make(table.family, true);
        AUTO(table_free) struct table deepest = table_deepest(&table, &space);
        table_shuffle(&table, 7);
        AUTO(table_free) struct table again = table_deepest(&table, &space);
        assert_true(deepest.count && tables_equal(&deepest, &again));
        for (size_t j = 0; j < deepest.count; j++) {
            assert_non_null(longest_match(&table, &deepest.prefixes[j]));
            assert_false(space_reserves(&space, &deepest.prefixes[j]));
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(ipv6_counts_routes_and_forks),
        cmocka_unit_test(the_links_are_never_the_deepest),
        cmocka_unit_test(an_ipv4_prefix_is_narrowed_to_what_reaches_its_leaf),
        cmocka_unit_test(the_deepest_are_routed_whatever_the_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
