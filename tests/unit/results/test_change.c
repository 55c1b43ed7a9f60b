/* The verdicts of compare: known answers, and error rates in seeded simulations. */
#include <gsl/gsl_randist.h>
#include <math.h>

#include "results/stats/comparison.h"
#include "unit.h"

enum { CELLS = 10, CAMPAIGNS = 2000, REPEATS_MAX = 10 };

#define SAMPLES(...) \
    (&(struct samples){(double[]){__VA_ARGS__}, sizeof((double[]){__VA_ARGS__}) / sizeof(double)})

static const struct criteria alone = {DEFAULT_THRESHOLD, 1};
static const struct criteria among_ten = {DEFAULT_THRESHOLD, CELLS};

static struct change judge(const struct samples *before, const struct samples *after,
                           bool higher_is_better, struct criteria criteria)
{
    return change_judge(
        difference_of(&(struct series){.samples = *before}, &(struct series){.samples = *after}, 1),
        metric_at(higher_is_better ? "forwarded_pps" : "ns_per_packet"), criteria);
}

static struct change simulate(gsl_rng *random, size_t repeats, double ratio,
                              struct criteria criteria)
{
    double before[REPEATS_MAX], after[REPEATS_MAX];
    for (size_t i = 0; i < repeats; i++) {
        before[i] = 1e6 * (1 + gsl_ran_gaussian(random, 0.02));
        after[i] = 1e6 * ratio * (1 + gsl_ran_gaussian(random, 0.02));
    }
    return judge(&(struct samples){before, repeats}, &(struct samples){after, repeats}, true,
                 criteria);
}

static void identical_campaigns_seldom_regress(void **random)
{
    static const size_t repeats[] = {2, 3, 5, 10};
    for (size_t i = 0; i < 4; i++) {
        int alarms = 0;
        for (int campaign = 0; campaign < CAMPAIGNS; campaign++) {
            bool alarm = false;
            for (int cell = 0; cell < CELLS; cell++)
                alarm |= simulate(*random, repeats[i], 1, among_ten).verdict == VERDICT_WORSE;
            alarms += alarm;
        }
        print_message("%zu repeats: %.1f%% false alarms\n", repeats[i], 100.0 * alarms / CAMPAIGNS);
        assert_in_range(alarms, 0, CAMPAIGNS * 5 / 100);
    }
}

static void a_slowdown_in_one_cell_of_ten_is_found(void **random)
{
    int found = 0;
    for (int campaign = 0; campaign < CAMPAIGNS; campaign++)
        found += simulate(*random, 10, 0.95, among_ten).verdict == VERDICT_WORSE;
    print_message("%.1f%% found\n", 100.0 * found / CAMPAIGNS);
    assert_in_range(found, CAMPAIGNS * 90 / 100, CAMPAIGNS);
}

static void the_interval_covers_the_true_change(void **random)
{
    int covered = 0;
    for (int campaign = 0; campaign < CAMPAIGNS; campaign++) {
        struct change change = simulate(*random, 5, 0.8, alone);
        covered += change.low <= -0.2 && -0.2 <= change.high;
    }
    assert_in_range(covered, CAMPAIGNS * 94 / 100, CAMPAIGNS * 97 / 100);
}

/* Logarithms 1, 2, 3 against 4, 5, 6 hundredths: t(4) is 2.7764, and the error sqrt(2/3). */
static void the_interval_is_welchs(void **state)
{
    (void)state;
    struct change change = judge(SAMPLES(exp(0.01), exp(0.02), exp(0.03)),
                                 SAMPLES(exp(0.04), exp(0.05), exp(0.06)), true, alone);
    assert_float_equal(log1p(change.low), 0.03 - 0.022670, 1e-6);
    assert_float_equal(log1p(change.high), 0.03 + 0.022670, 1e-6);
    assert_int_equal(change.verdict, VERDICT_BETTER);
}

/* Logarithms that differ by 3, 4 and 2 hundredths in their repeats: t(2) is 4.3027. */
static void repeats_that_took_turns_are_paired(void **state)
{
    (void)state;
    struct series before = {*SAMPLES(exp(0.1), exp(0.5), exp(0.9)),
                            .groups = (uint64_t[]){1, 2, 3}};
    struct series after = {*SAMPLES(exp(0.92), exp(0.13), exp(0.54)),
                           .groups = (uint64_t[]){3, 1, 2}};
    struct difference difference = difference_of(&before, &after, 1);
    assert_float_equal(difference.after - difference.before, 0.03, 1e-7);
    assert_float_equal(difference_margin(&difference, 1), 4.302653 * 0.01 / sqrt(3), 1e-6);
}

static void intervals_stay_within_what_is_possible(void **state)
{
    (void)state;
    assert_float_equal(judge(SAMPLES(400, 600), SAMPLES(0, 0), true, alone).low, -1, 0);
    struct series before = {.samples = *SAMPLES(0.5, 0.9)}, after = {.samples = *SAMPLES(0.8, 1)};
    struct change change =
        change_judge(difference_of(&before, &after, 1), metric_at("fast_path_ratio"), alone);
    assert_float_equal(change.before + change.added.high, 1, 1e-6);
    assert_true(change.before + change.added.low >= 0);
}

static void one_repeat_settles_nothing(void **state)
{
    (void)state;
    struct change change = judge(SAMPLES(100), SAMPLES(50, 50), true, alone);
    assert_int_equal(change.verdict, VERDICT_NOISY);
    assert_true(isnan(change.low));
    assert_float_equal(change.share, -0.5, 1e-9);
}

static void exact_counts_and_zeros_have_verdicts(void **state)
{
    (void)state;
    struct criteria strict = {0, 1};
    assert_int_equal(judge(SAMPLES(620, 620), SAMPLES(621, 621), false, strict).verdict,
                     VERDICT_WORSE);
    assert_int_equal(judge(SAMPLES(620, 620), SAMPLES(620, 620), false, strict).verdict,
                     VERDICT_SAME);
    assert_int_equal(judge(SAMPLES(620, 620), SAMPLES(621, 621), false, alone).verdict,
                     VERDICT_SAME);
    assert_int_equal(judge(SAMPLES(0, 0), SAMPLES(0, 0), false, alone).verdict, VERDICT_SAME);
    assert_int_equal(judge(SAMPLES(0, 0, 0), SAMPLES(0.1, 0.11, 0.1), false, alone).verdict,
                     VERDICT_WORSE);
    assert_int_equal(judge(SAMPLES(9, 10, 11), SAMPLES(0, 0, 0), true, alone).verdict,
                     VERDICT_WORSE);
}

static int seed(void **random)
{
    *random = gsl_rng_alloc(gsl_rng_mt19937);
    gsl_rng_set(*random, 1);
    return 0;
}

static int release(void **random)
{
    gsl_rng_free(*random);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_campaigns_seldom_regress),
        cmocka_unit_test(a_slowdown_in_one_cell_of_ten_is_found),
        cmocka_unit_test(the_interval_covers_the_true_change),
        cmocka_unit_test(the_interval_is_welchs),
        cmocka_unit_test(repeats_that_took_turns_are_paired),
        cmocka_unit_test(intervals_stay_within_what_is_possible),
        cmocka_unit_test(one_repeat_settles_nothing),
        cmocka_unit_test(exact_counts_and_zeros_have_verdicts),
    };
    return cmocka_run_group_tests(tests, seed, release);
}
