/* Medians, their intervals, and how numbers are written. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "results/stats/estimate.h"
#include "results/stats/units.h"
#include "unit.h"

static void few_repeats_use_students_t(void **state)
{
    (void)state;
    struct estimate estimate = estimate_median(&(struct samples){(double[]){102, 98, 100}, 3});
    assert_float_equal(estimate.value, 100, 0);
    assert_float_equal(estimate.high, 100 + 4.302653 * 2 / sqrt(3), 1e-4);
    assert_true(isnan(estimate_median(&(struct samples){(double[]){7}, 1}).low));
    assert_true(isnan(estimate_median(&(struct samples){NULL, 0}).value));
    assert_float_equal(estimate_median(&(struct samples){(double[]){0, 0, 9}, 3}).low, 0, 0);
}

static void many_repeats_use_ranks_and_shrug_off_an_outlier(void **state)
{
    (void)state;
    double values[] = {1e9, 9, 8, 7, 6, 5, 4, 3, 2, 1};
    struct estimate estimate = estimate_median(&(struct samples){values, 10});
    assert_float_equal(estimate.value, 5.5, 0);
    assert_float_equal(estimate.low, 2, 0);
    assert_float_equal(estimate.high, 9, 0);
}

static void the_interval_covers_the_true_median(void **state)
{
    (void)state;
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (size_t count = 2; count <= 20; count++) {
        int covered = 0;
        for (int trial = 0; trial < 4000; trial++) {
            double values[20];
            for (size_t i = 0; i < count; i++)
                values[i] = 100 + gsl_ran_gaussian(random, 2);
            struct estimate estimate = estimate_median(&(struct samples){values, count});
            covered += estimate.low <= 100 && 100 <= estimate.high;
        }
        assert_in_range(covered, 3760, 3990);
    }
    gsl_rng_free(random);
}

static void quantities_keep_three_digits_and_never_round_loss_away(void **state)
{
    (void)state;
    assert_string_equal(quantity(612345, UNIT_PPS).text, "612 kpps");
    assert_string_equal(quantity(999700, UNIT_PPS).text, "1.00 Mpps");
    assert_string_equal(quantity(14880952, UNIT_PPS).text, "14.9 Mpps");
    assert_string_equal(quantity(1500, UNIT_NS).text, "1.50 µs");
    assert_string_equal(quantity(250, UNIT_MS).text, "250 ms");
    assert_string_equal(quantity(0, UNIT_MS).text, "<10 ms");
    assert_string_equal(quantity(10, UNIT_MS).text, "10.0 ms");
    assert_string_equal(quantity(0, UNIT_RATIO).text, "0%");
    assert_string_equal(quantity(1e-9, UNIT_RATIO).text, "<0.001%");
    assert_string_equal(quantity(0.99999, UNIT_RATIO).text, ">99.9%");
    assert_string_equal(quantity(1, UNIT_RATIO).text, "100%");
    assert_string_equal(quantity(NAN, UNIT_PPS).text, "-");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_repeats_use_students_t),
        cmocka_unit_test(many_repeats_use_ranks_and_shrug_off_an_outlier),
        cmocka_unit_test(the_interval_covers_the_true_median),
        cmocka_unit_test(quantities_keep_three_digits_and_never_round_loss_away),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
