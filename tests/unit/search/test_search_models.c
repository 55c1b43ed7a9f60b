/* Whole searches on simulated DUTs: the bounds are right, proven, and cheap. */
#include "unit.h"

#include "../../bench/search_dut.h"
#include "common/clock.h"
#include "common/memory.h"

enum { SEEDS = 40, MOST_LOGGED = 2000 };

static const struct goal GOALS[] = {
    {0.005, SECOND_NS, 21 * SECOND_NS, 0.5, 0.005},                 /* CSIT */
    {0.005, 100 * MILLISECOND_NS, 500 * MILLISECOND_NS, 0.5, 0.02}, /* quick */
    {0.005, 60 * SECOND_NS, 60 * SECOND_NS, 0, 0.005},              /* RFC 2544 */
    {0.002, SECOND_NS, 5500 * MILLISECOND_NS, 0.2, 0.001},
};

/* Every combination of goal, short cuts, and no hint, a stale hint or a trial at full speed. */
static struct search_options varied_options(uint64_t seed, struct dut *dut)
{
    struct search_options options = dut_search_options();
    options.goal = GOALS[seed % COUNT_OF(GOALS)];
    options.shortcuts = seed % 5 != 0;
    if (seed % 3 == 1) {
        options.hint_pps[SEARCH_NDR] = dut->capacity_pps * 2 * random_fraction(&dut->random);
        options.hint_pps[SEARCH_PDR] = options.hint_pps[SEARCH_NDR] * 1.1;
    } else if (seed % 3 == 2) {
        options.offered_pps = 14e6;
        options.forwarded_pps = service_pps(dut, options.offered_pps);
    }
    return options;
}

/* The highest load whose trials lose no more than `ratio` and `frames_per_s` besides. */
static double exact_pps(struct dut *dut, double ratio, double frames_per_s)
{
    double low = 1, high = 20e6;
    for (int i = 0; i < 60; i++) {
        double load = (low + high) / 2;
        *(load - service_pps(dut, load) <= load * ratio + frames_per_s ? &low : &high) = load;
    }
    return low;
}

static void bounds_enclose_the_exact_answer(void **state)
{
    (void)state;
    static const enum model exact[] = {MODEL_HARD, MODEL_KNEE, MODEL_COLLAPSE};
    for (uint64_t seed = 0; seed < 900; seed++) {
        struct dut dut = dut_make(exact[seed / 300], seed);
        struct search_options options = varied_options(seed, &dut);
        struct search_result result = dut_search(&dut, &options);
        double one_frame_pps = 1e9 / (double)options.goal.trial_ns; /* less can't be seen */
        for (int i = 0; i < SEARCH_GOALS; i++) {
            struct search_bounds found = result.goals[i];
            double ratio = i == SEARCH_PDR ? options.goal.loss_ratio : 0;
            assert_true(found.regular && found.limited_by == SEARCH_LIMIT_DUT);
            assert_true(found.lower_pps <= exact_pps(&dut, ratio, 1.01 * one_frame_pps));
            assert_true(found.upper_pps > exact_pps(&dut, ratio, 0));
            assert_true(found.lower_pps >= found.upper_pps * (1 - options.goal.width));
            double forwarded_pps = fmin(found.lower_pps, service_pps(&dut, found.lower_pps));
            assert_true(fabs(found.conditional_pps - forwarded_pps) <= 2 * one_frame_pps);
        }
    }
}

struct logged {
    struct search_trial trial;
    double loss_ratio; /* had it run to its end */
};

static enum bound replay(const struct logged *log, size_t count, const struct goal *goal,
                         double load_pps)
{
    struct tally tally = {0};
    for (size_t i = 0; i < count; i++) {
        const struct search_trial *trial = &log[i].trial;
        bool too_strict = goal->loss_ratio > 0 && trial->goal == SEARCH_NDR &&
                          trial->loss_allowance != SEARCH_NEVER_END_EARLY;
        if (trial->load_pps == load_pps && !trial->scouting && !too_strict)
            tally_add(&tally, goal, (struct sample){trial->duration_ns, log[i].loss_ratio});
    }
    return tally_classify(&tally, goal);
}

/* Runs each trial twice from one random state, to learn what an early end hid. */
static size_t run_logged(struct search *search, struct dut *dut, struct logged *log)
{
    size_t count = 0;
    for (struct search_trial trial; search_next(search, &trial); count++) {
        assert_true(count < MOST_LOGGED);
        struct dut twin = *dut;
        struct search_trial whole = trial;
        whole.loss_allowance = SEARCH_NEVER_END_EARLY;
        struct search_outcome outcome = dut_run(&twin, whole);
        log[count] = (struct logged){trial, (double)outcome.lost / (double)outcome.sent};
        search_report(search, dut_run(dut, trial));
    }
    return count;
}

static void bounds_hold_had_no_trial_ended_early(void **state)
{
    (void)state;
    static struct logged log[MOST_LOGGED];
    for (uint64_t seed = 0; seed < 600; seed++) {
        struct dut dut = dut_make(seed < 300 ? MODEL_JITTER : MODEL_STALLS, seed);
        struct search_options options = varied_options(seed, &dut);
        struct search *search = search_new(&options);
        size_t count = run_logged(search, &dut, log);
        struct search_result result = search_result(search);
        search_free(search);
        for (int i = 0; i < SEARCH_GOALS; i++) {
            struct goal goal = options.goal;
            goal.loss_ratio *= i == SEARCH_PDR;
            struct search_bounds found = result.goals[i];
            assert_int_equal(found.limited_by, SEARCH_LIMIT_DUT);
            assert_int_equal(replay(log, count, &goal, found.upper_pps), BOUND_UPPER);
            if (found.upper_pps > options.min_pps)
                assert_int_equal(replay(log, count, &goal, found.lower_pps), BOUND_LOWER);
        }
        assert_false(result.goals[SEARCH_NDR].lower_pps > result.goals[SEARCH_PDR].lower_pps);
    }
}

static void it_needs_fewer_trial_seconds_than_the_reference(void **state)
{
    (void)state;
    static const double reference_s[MODEL_COUNT] = {35.0, 77.9, 67.3, 44.2, 49.2};
    struct search_options options = dut_search_options();
    double total_s = 0;
    for (int model = 0; model < MODEL_COUNT; model++) {
        double mean_s = 0;
        for (uint64_t seed = 0; seed < SEEDS; seed++) {
            struct dut dut = dut_make(model, seed);
            mean_s += dut_search(&dut, &options).trial_seconds / SEEDS;
        }
        assert_true(mean_s < reference_s[model]);
        total_s += mean_s;
    }
    assert_true(total_s < 0.63 * 273.6);
}

/* A token bucket of 256 is a buffer of 256, and short trials overrate it. */
static void a_policer_on_a_noisy_host_is_found_within_3_percent(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct dut dut = {MODEL_STALLS, seed % 2 ? 20e3 : 200e3, 256, 0.5, seed};
        struct search_options options = search_defaults();
        options.offered_pps = 900e3;
        options.forwarded_pps = dut.capacity_pps;
        double pdr_pps = dut_search(&dut, &options).goals[SEARCH_PDR].lower_pps;
        assert_true(fabs(pdr_pps / dut.capacity_pps - 1) < 0.03);
    }
}

/* The worst case: outcomes that have nothing to do with the load. */
static void coin_tosses_end_well_within_the_limit(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 600; seed++) {
        struct dut dut = dut_make(MODEL_HARD, seed);
        struct search_options options = varied_options(seed, &dut);
        struct search *search = search_new(&options);
        for (struct search_trial trial; search_next(search, &trial);) {
            assert_true(trial.load_pps >= options.min_pps && trial.load_pps <= options.max_pps);
            bool bad = random_fraction(&dut.random) < fmax(options.goal.exceed_ratio, 0.3);
            uint64_t lost = bad ? 1 + seed % 7 * random_below(&dut.random, 50) : 0;
            search_report(search, (struct search_outcome){.sent = 1000, .lost = lost});
        }
        struct search_result result = search_result(search);
        assert_true(result.trials < search_most_trials(search));
        for (int i = 0; i < SEARCH_GOALS; i++)
            assert_int_not_equal(result.goals[i].limited_by, SEARCH_LIMIT_TRIALS);
        search_free(search);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bounds_enclose_the_exact_answer),
        cmocka_unit_test(bounds_hold_had_no_trial_ended_early),
        cmocka_unit_test(it_needs_fewer_trial_seconds_than_the_reference),
        cmocka_unit_test(a_policer_on_a_noisy_host_is_found_within_3_percent),
        cmocka_unit_test(coin_tosses_end_well_within_the_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
