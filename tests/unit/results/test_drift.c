/* Seeded pairs of separate campaigns on a simulated machine. */
#include <math.h>

#include "common/memory.h"
#include "results/stats/comparison.h"
#include "results/stats/drift.h"
#include "unit.h"

enum { PAIRS = 2000, REPEATS = 3, SLICES = 40 };

#include "machine.h"

enum method { AS_INDEPENDENT, WITHOUT_PROBES, WITH_PROBES };

static struct change judge(struct simulated before, struct simulated after, enum method method)
{
    struct series from = {.samples = {before.rates, REPEATS}, .is_rate = true};
    struct series to = {.samples = {after.rates, REPEATS}, .is_rate = true};
    struct difference difference = difference_of(&from, &to, 1);
    if (method == WITH_PROBES)
        difference = drift_with_probes(&from, before.expected, &to, after.expected);
    else if (method == WITHOUT_PROBES)
        difference = drift_without_probes(difference);
    return change_judge(difference, metric_at("forwarded_pps"),
                        (struct criteria){DEFAULT_THRESHOLD, 1});
}

/* Shares of the pairs. */
struct rates {
    double slower, either, covered;
};

static struct rates try_pairs(struct world world, double cost, enum method method)
{
    struct rates rates = {0};
    gsl_rng_set(generator, 1);
    for (int i = 0; i < PAIRS; i++) {
        struct simulated before = simulate(world, 1, NULL), after = simulate(world, cost, NULL);
        struct change change = judge(before, after, method);
        assert_true(change.low <= change.share && change.share <= change.high);
        rates.slower += (change.verdict == VERDICT_WORSE) / (double)PAIRS;
        rates.either += (change.verdict >= VERDICT_BETTER) / (double)PAIRS;
        rates.covered +=
            (change.low <= 1 / cost - 1 && 1 / cost - 1 <= change.high) / (double)PAIRS;
    }
    print_message("cost %.2f: a verdict in %.1f%%, slower in %.1f%%, the truth inside in %.1f%%\n",
                  cost, 100 * rates.either, 100 * rates.slower, 100 * rates.covered);
    return rates;
}

static void identical_campaigns_seldom_differ(void **state)
{
    (void)state;
    assert_true(try_pairs(shared_host, 1, AS_INDEPENDENT).either > 0.05);
    assert_true(try_pairs(shared_host, 1, WITHOUT_PROBES).either <= 0.05);
    assert_true(try_pairs(shared_host, 1, WITH_PROBES).either <= 0.05);
}

static void probes_tell_of_a_state_that_outlasts_a_campaign(void **state)
{
    (void)state;
    struct world world = shared_host;
    world.flip_chance = 0.001;
    assert_true(try_pairs(world, 1, AS_INDEPENDENT).either > 0.4);
    assert_true(try_pairs(world, 1, WITH_PROBES).either <= 0.05);
}

static void one_sample_of_the_probes_for_each_record_does_no_harm(void **state)
{
    (void)state;
    struct world world = shared_host;
    world.is_probed_once = true;
    assert_true(try_pairs(world, 1, WITH_PROBES).either <= 0.05);
}

static void a_quarter_more_time_for_each_packet_is_found(void **state)
{
    (void)state;
    struct rates rates = try_pairs(shared_host, 1.25, WITH_PROBES);
    assert_true(rates.slower > 0.7);
    assert_true(rates.covered >= 0.95);
}

static void routers_that_follow_the_probes_more_or_less_get_no_false_verdicts(void **state)
{
    (void)state;
    struct world policer = {1, 1, 0.02, .noise = 0.015},
                 sensitive = {1.8, 1.2, 0.02, .noise = 0.015};
    assert_true(try_pairs(policer, 1, WITH_PROBES).either <= 0.05);
    assert_true(try_pairs(sensitive, 1, WITH_PROBES).either <= 0.05);
}

static void a_steady_machine_cancels_nothing(void **state)
{
    (void)state;
    struct simulated before = {{1000, 1002, 998}, {1, 1, 1}}, after = {{950, 952, 948}, {1, 1, 1}};
    struct change change = judge(before, after, WITH_PROBES);
    assert_int_equal(change.verdict, VERDICT_WORSE);
    assert_true(change.low > -0.06 && change.high < -0.04);
}

static void the_probes_alone_make_no_verdict(void **state)
{
    (void)state;
    struct simulated before = {{1000, 1100, 900}, {log(1.0), log(1.1), log(0.9)}};
    struct simulated after = {{1000, 1100, 900}, {log(1.5), log(1.65), log(1.35)}};
    struct change change = judge(before, after, WITH_PROBES);
    assert_int_equal(change.verdict, VERDICT_NOISY);
    assert_true(change.low < -0.3 && fabs(change.high) < 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identical_campaigns_seldom_differ),
        cmocka_unit_test(probes_tell_of_a_state_that_outlasts_a_campaign),
        cmocka_unit_test(one_sample_of_the_probes_for_each_record_does_no_harm),
        cmocka_unit_test(a_quarter_more_time_for_each_packet_is_found),
        cmocka_unit_test(routers_that_follow_the_probes_more_or_less_get_no_false_verdicts),
        cmocka_unit_test(a_steady_machine_cancels_nothing),
        cmocka_unit_test(the_probes_alone_make_no_verdict),
    };
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failures;
}
