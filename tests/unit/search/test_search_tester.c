/* Searches in which the tester falls short. */
#include "unit.h"

#include "../../bench/search_dut.h"

struct tester {
    double send_pps, receive_pps; /* the most that it can do */
    double hiccups;               /* the share of trials in which it reaches a tenth of the load */
    double shown_pps;             /* what it offered in a trial before the search */
    uint64_t random;
};

static struct search_result run(struct tester tester, double capacity_pps, bool shortcuts)
{
    struct dut dut = {.capacity_pps = capacity_pps};
    struct search_options options = dut_search_options();
    options.offered_pps = tester.shown_pps;
    options.shortcuts = shortcuts;
    struct search *search = search_new(&options);
    for (struct search_trial trial; search_next(search, &trial);) {
        bool hiccup = random_fraction(&tester.random) < tester.hiccups;
        double asked_pps = trial.load_pps;
        trial.load_pps = fmin(hiccup ? asked_pps / 10 : asked_pps, tester.send_pps);
        struct search_outcome outcome = dut_run(&dut, trial);
        outcome.offered_pps = trial.load_pps;
        outcome.tester_short =
            trial.load_pps < asked_pps || fmin(asked_pps, capacity_pps) > tester.receive_pps;
        search_report(search, outcome);
    }
    struct search_result result = search_result(search);
    assert_true(result.trials <= search_most_trials(search));
    search_free(search);
    return result;
}

static void assert_tester_limit(struct search_result result, double least_pps, double most_pps)
{
    for (int i = 0; i < SEARCH_GOALS; i++) {
        struct search_bounds found = result.goals[i];
        assert_int_equal(found.limited_by, SEARCH_LIMIT_TESTER);
        assert_true(found.lower_pps >= least_pps && found.lower_pps <= most_pps);
        assert_true(found.lower_pps == result.ceiling_pps && isnan(found.upper_pps));
    }
}

static void assert_ndr(struct search_result result, double capacity_pps)
{
    struct search_bounds found = result.goals[SEARCH_NDR];
    assert_true(found.regular && result.goals[SEARCH_PDR].regular);
    assert_true(found.lower_pps <= capacity_pps + 1 && found.upper_pps > capacity_pps);
}

static void a_slow_tester_is_never_a_slow_dut(void **state)
{
    (void)state;
    for (int shortcuts = 0; shortcuts < 2; shortcuts++) {
        assert_tester_limit(run((struct tester){9e5, 1e9, .shown_pps = 0}, 5e6, shortcuts), 8.9e5,
                            9e5);
        assert_tester_limit(run((struct tester){9e5, 1e9, .shown_pps = 9e5}, 5e6, shortcuts), 9e5,
                            9e5);
        assert_tester_limit(run((struct tester){9e5, 1e9, .shown_pps = 2e6}, 5e6, shortcuts), 8.7e5,
                            9e5);
        assert_tester_limit(run((struct tester){9e5, 8e5, .shown_pps = 9e5}, 5e6, shortcuts), 7.5e5,
                            8e5);
        assert_ndr(run((struct tester){9e5, 1e9, .shown_pps = 0}, 6.6e5, shortcuts), 6.6e5);
    }
}

static void hiccups_leave_the_ceiling_alone(void **state)
{
    (void)state;
    for (uint64_t seed = 0; seed < 100; seed++) {
        struct search_result result =
            run((struct tester){9e5, 1e9, 0.1, 9e5, seed}, 6.6e5, seed % 2);
        assert_ndr(result, 6.6e5);
        assert_true(result.ceiling_pps > 7.5e5);
    }
}

static void a_tester_that_manages_nothing_proves_nothing(void **state)
{
    (void)state;
    static const struct tester testers[] = {{0, 1e9, .shown_pps = 0}, {1e9, 0, .shown_pps = 1e7}};
    for (int i = 0; i < 2; i++) {
        struct search_result result = run(testers[i], 1e6, true);
        struct search_bounds found = result.goals[SEARCH_PDR];
        assert_int_equal(found.limited_by, SEARCH_LIMIT_TESTER);
        assert_true(isnan(found.lower_pps) && isnan(found.upper_pps));
        assert_int_equal(result.tester_shortfalls, result.trials);
    }
}

static void trials_that_prove_nothing_meet_the_trial_limit(void **state)
{
    (void)state;
    struct search_options options = dut_search_options();
    struct search *search = search_new(&options);
    int count = 0;
    for (struct search_trial trial; search_next(search, &trial); count++)
        search_report(search, (struct search_outcome){.sent = 1000, .ended_early = true});
    assert_int_equal(count, 1640);
    assert_int_equal(search_result(search).goals[SEARCH_PDR].limited_by, SEARCH_LIMIT_TRIALS);
    search_free(search);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_slow_tester_is_never_a_slow_dut),
        cmocka_unit_test(hiccups_leave_the_ceiling_alone),
        cmocka_unit_test(a_tester_that_manages_nothing_proves_nothing),
        cmocka_unit_test(trials_that_prove_nothing_meet_the_trial_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
