/* Which end of a regression a commit is given to. */
#include "unit.h"

#include "bisect/classify.h"

#define SAMPLES(...)  \
    ((struct series){ \
        .samples = {(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)}})

static const struct metric lower = {.unit = UNIT_PLAIN, .better = BETTER_LOWER};
static const struct metric higher = {.unit = UNIT_PLAIN, .better = BETTER_HIGHER};

static void a_commit_goes_to_the_nearer_end(void **state)
{
    (void)state;
    struct ends cost = {SAMPLES(100, 100), SAMPLES(120, 120), &lower, 0.02};
    assert_int_equal(classify_commit(&cost, &SAMPLES(90, 90), false), SIDE_GOOD);
    assert_int_equal(classify_commit(&cost, &SAMPLES(108, 108), true), SIDE_GOOD);
    assert_int_equal(classify_commit(&cost, &SAMPLES(111, 111), false), SIDE_BAD);
    assert_int_equal(classify_commit(&cost, &SAMPLES(500, 500), false), SIDE_BAD);
    struct ends rate = {SAMPLES(120, 121, 119), SAMPLES(100, 101, 99), &higher, 0.02};
    assert_int_equal(classify_commit(&rate, &SAMPLES(118, 119, 120), false), SIDE_GOOD);
    assert_int_equal(classify_commit(&rate, &SAMPLES(100, 102, 101), false), SIDE_BAD);
}

static void noise_gives_no_verdict(void **state)
{
    (void)state;
    struct ends ends = {SAMPLES(100, 101, 99), SAMPLES(120, 121, 119), &lower, 0.02};
    assert_int_equal(classify_commit(&ends, &SAMPLES(90, 140, 120), true), SIDE_UNCLEAR);
    assert_int_equal(classify_commit(&ends, &SAMPLES(120), true), SIDE_UNCLEAR);
}

static void halfway_is_bad_only_in_the_end(void **state)
{
    (void)state;
    struct ends ends = {SAMPLES(100, 101, 99), SAMPLES(121, 122, 120), &lower, 0.02};
    assert_int_equal(classify_commit(&ends, &SAMPLES(109, 110, 111), false), SIDE_UNCLEAR);
    assert_int_equal(classify_commit(&ends, &SAMPLES(109, 110, 111), true), SIDE_BAD);
}

static void an_end_may_be_zero(void **state)
{
    (void)state;
    struct ends loss = {SAMPLES(0, 0, 0), SAMPLES(0.2, 0.21, 0.19), &lower, 0.02};
    assert_int_equal(classify_commit(&loss, &SAMPLES(0, 0, 0), false), SIDE_GOOD);
    assert_int_equal(classify_commit(&loss, &SAMPLES(0.2, 0.2, 0.21), false), SIDE_BAD);
    struct ends rate = {SAMPLES(100, 101, 99), SAMPLES(0, 0, 0), &higher, 0.02};
    assert_int_equal(classify_commit(&rate, &SAMPLES(0, 0, 0), false), SIDE_BAD);
    assert_int_equal(classify_commit(&rate, &SAMPLES(99, 100, 100), false), SIDE_GOOD);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_commit_goes_to_the_nearer_end),
        cmocka_unit_test(noise_gives_no_verdict),
        cmocka_unit_test(halfway_is_bad_only_in_the_end),
        cmocka_unit_test(an_end_may_be_zero),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
