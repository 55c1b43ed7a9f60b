/* Seeded histories of nightly campaigns, with the defaults of measure=max, on a simulated machine.
 */
#include "common/memory.h"
#include "results/stats/comparison.h"
#include "results/stats/steps.h"
#include "unit.h"

enum { HISTORIES = 200, NIGHTS = 30, REPEATS = 5, SLICES = 25 };

#include "machine.h"

static struct level night(struct world world, double share)
{
    struct host_probes probes[REPEATS];
    struct simulated campaign = simulate(world, 1 / (1 + share), probes);
    double values[REPEATS], expected[REPEATS][PROBE_TERMS];
    for (size_t i = 0; i < REPEATS; i++) {
        values[i] = log(campaign.rates[i]);
        expected[i][0] = -host_slowness(probes[i], false);
        expected[i][1] = campaign.expected[i] - expected[i][0];
    }
    return level_of(values, expected, REPEATS);
}

static struct steps find(const struct level *levels, size_t count)
{
    return steps_find(levels, count, log1p(DEFAULT_THRESHOLD), STEPS_RISK);
}

/* Shares of the histories. */
struct outcome {
    double reported, exact; /* any step; just the true one, at its campaign */
};

/* The step has five nights or more on each side. */
static struct outcome try_histories(const char *name, struct world world, double share)
{
    struct outcome outcome = {0};
    double noise = 0;
    gsl_rng_set(generator, 1);
    for (int history = 0; history < HISTORIES; history++) {
        struct level levels[NIGHTS];
        size_t at = 5 + gsl_rng_uniform_int(generator, NIGHTS - 9);
        for (size_t i = 0; i < NIGHTS; i++)
            levels[i] = night(world, i < at ? 0 : share);
        AUTO(steps_free) struct steps steps = find(levels, NIGHTS);
        outcome.reported += (steps.count > 0) / (double)HISTORIES;
        outcome.exact += (steps.count == 1 && steps.items->at == at) / (double)HISTORIES;
        noise += steps.noise / HISTORIES;
    }
    print_message(
        "%s, noise %.1f%%, a step of %.0f%%: one is reported in %.1f%%, exactly in %.1f%%\n", name,
        100 * noise, 100 * share, 100 * outcome.reported, 100 * outcome.exact);
    return outcome;
}

static void a_step_of_five_percent_is_found_at_its_campaign(void **state)
{
    (void)state;
    assert_true(try_histories("a shared host", shared_host, -0.05).exact >= 0.9);
    struct world busy = shared_host;
    busy.noise = 0.04;
    assert_true(try_histories("a busy host", busy, -0.05).reported >= 0.9);
}

static void flat_histories_seldom_get_a_step(void **state)
{
    (void)state;
    struct world lasting = shared_host, probed_once = shared_host;
    struct world policer = {1, 1, 0.02, .noise = 0.015},
                 sensitive = {1.8, 1.2, 0.02, .noise = 0.015};
    lasting.flip_chance = 0.001;
    probed_once.is_probed_once = true;
    assert_true(try_histories("a shared host", shared_host, 0).reported <= 0.05);
    assert_true(try_histories("states that outlast a campaign", lasting, 0).reported <= 0.05);
    assert_true(try_histories("one probe for each record", probed_once, 0).reported <= 0.05);
    assert_true(try_histories("a policer", policer, 0).reported <= 0.05);
    assert_true(try_histories("a sensitive router", sensitive, 0).reported <= 0.05);
}

static struct steps find_in(const double *values, size_t count)
{
    AUTO_FREE struct level *levels = allocate(count, sizeof *levels);
    for (size_t i = 0; i < count; i++)
        levels[i] = level_of(&(double){log(values[i])}, NULL, 1);
    return find(levels, count);
}

static void two_slow_nights_of_eight_are_found(void **state)
{
    (void)state;
    AUTO(steps_free)
    struct steps steps = find_in((double[]){600, 606, 594, 480, 486, 603, 597, 609}, 8);
    assert_int_equal(steps.count, 2);
    assert_int_equal(steps.items[0].at, 3);
    assert_int_equal(steps.items[1].at, 5);
    assert_true(fabs(exp(steps.items[0].after) - 483) < 0.1);
}

static void exact_counts_need_three_campaigns_and_the_threshold(void **state)
{
    (void)state;
    const double counts[] = {500, 500, 520, 520, 525, 525};
    for (size_t count = 0; count <= COUNT_OF(counts); count++) {
        AUTO(steps_free) struct steps steps = find_in(counts, count);
        assert_int_equal(steps.count, count >= 3);
        assert_true(count < 3 || steps.items->at == 2);
    }
}

static void a_host_that_slows_for_good_is_no_step(void **state)
{
    (void)state;
    struct level levels[NIGHTS];
    gsl_rng_set(generator, 1);
    for (size_t i = 0; i < NIGHTS; i++) {
        levels[i] = night(shared_host, i < NIGHTS / 2 ? 0 : -0.2);
        levels[i].expected[0] += i < NIGHTS / 2 ? 0 : log(0.8);
    }
    AUTO(steps_free) struct steps steps = find(levels, NIGHTS);
    assert_int_equal(steps.count, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_step_of_five_percent_is_found_at_its_campaign),
        cmocka_unit_test(flat_histories_seldom_get_a_step),
        cmocka_unit_test(two_slow_nights_of_eight_are_found),
        cmocka_unit_test(exact_counts_need_three_campaigns_and_the_threshold),
        cmocka_unit_test(a_host_that_slows_for_good_is_no_step),
    };
    generator = gsl_rng_alloc(gsl_rng_mt19937);
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    gsl_rng_free(generator);
    return failures;
}
