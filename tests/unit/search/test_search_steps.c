/* The trials that a search asks for, its irregular results, and the options that it refuses. */
#include "unit.h"

#include <string.h>

#include "../../bench/search_dut.h"
#include "common/clock.h"
#include "search/timing.h"

static void by_the_book_every_trial_is_whole(void **state)
{
    (void)state;
    struct dut dut = {.capacity_pps = 1e6};
    struct search_options options = dut_search_options();
    options.shortcuts = false;
    options.hint_pps[SEARCH_PDR] = options.forwarded_pps = 1e6;
    struct search *search = search_new(&options);
    struct search_trial trial;
    for (int i = 0; search_next(search, &trial); i++) {
        assert_true(i > 0 || trial.load_pps == options.max_pps);
        assert_int_equal(trial.duration_ns, SECOND_NS);
        assert_int_equal(trial.loss_allowance, SEARCH_NEVER_END_EARLY);
        search_report(search, dut_run(&dut, trial));
    }
    struct search_result result = search_result(search);
    assert_true(result.trial_seconds == (double)result.trials);
    for (int i = 0; i < SHORTCUT_COUNT; i++)
        assert_false(result.used[i]);
    search_free(search);
}

static void a_hint_is_tried_first_and_an_early_end_costs_what_elapsed(void **state)
{
    (void)state;
    struct search_options options = dut_search_options();
    options.hint_pps[SEARCH_PDR] = 1e6;
    struct search *search = search_new(&options);
    struct search_trial trial;
    assert_true(search_next(search, &trial));
    assert_true(trial.load_pps == 1e6);
    assert_int_equal(trial.duration_ns, 1051 * MILLISECOND_NS);
    assert_int_equal(trial.loss_allowance, 5255);
    search_report(search,
                  (struct search_outcome){250000, 6000, SECOND_NS / 4, .ended_early = true});

    struct search_result result = search_result(search);
    assert_true(result.trial_seconds == 0.25);
    assert_true(result.used[SHORTCUT_HINT] && result.used[SHORTCUT_EARLY_END]);
    assert_false(result.used[SHORTCUT_SCOUTING] || result.used[SHORTCUT_NDR_EARLY_END]);
    assert_int_equal(result.goals[SEARCH_PDR].limited_by, SEARCH_LIMIT_TRIALS);
    assert_string_equal(search_shortcut_name(SHORTCUT_EARLY_END), "early_end");
    assert_int_equal(search_most_trials(search), 1384);
    search_free(search);
}

static void an_early_end_within_the_allowance_proves_nothing(void **state)
{
    (void)state;
    struct search_options options = dut_search_options();
    options.goal.exceed_ratio = 0;
    options.hint_pps[SEARCH_PDR] = 1e6;
    struct search *search = search_new(&options);
    struct search_trial trial;
    for (uint64_t lost = 5000; lost <= 5001; lost++) {
        assert_true(isnan(search_result(search).goals[SEARCH_PDR].upper_pps));
        assert_true(search_next(search, &trial) && trial.loss_allowance == 5000);
        search_report(search, (struct search_outcome){9000, lost, .ended_early = true});
    }
    assert_true(search_result(search).goals[SEARCH_PDR].upper_pps == 1e6);
    search_free(search);
}

static void irregular_results_leave_a_bound_unknown(void **state)
{
    (void)state;
    for (int run = 0; run < 4; run++) {
        struct search_options options = dut_search_options();
        options.shortcuts = run % 2;
        options.min_pps = run < 2 ? options.min_pps : options.max_pps;
        struct search_result dead = dut_search(&(struct dut){.capacity_pps = 0}, &options);
        struct search_result fast = dut_search(&(struct dut){.capacity_pps = 1e9}, &options);
        for (int i = 0; i < SEARCH_GOALS; i++) {
            assert_true(isnan(dead.goals[i].lower_pps) && isnan(dead.goals[i].conditional_pps));
            assert_true(dead.goals[i].upper_pps == options.min_pps);
            assert_int_equal(dead.goals[i].limited_by, SEARCH_LIMIT_DUT);
            assert_true(fast.goals[i].lower_pps == options.max_pps);
            assert_true(isnan(fast.goals[i].upper_pps));
            assert_int_equal(fast.goals[i].limited_by, SEARCH_LIMIT_MAXIMUM);
            assert_false(dead.goals[i].regular || fast.goals[i].regular);
        }
    }
}

static void a_loss_goal_of_zero_makes_both_results_the_same(void **state)
{
    (void)state;
    struct dut dut = dut_make(MODEL_JITTER, 1);
    struct search_options options = dut_search_options();
    options.goal.loss_ratio = 0;
    struct search_result result = dut_search(&dut, &options);
    assert_true(result.goals[SEARCH_NDR].lower_pps == result.goals[SEARCH_PDR].lower_pps);
}

static void trials_are_stretched_only_a_little_and_only_to_save(void **state)
{
    (void)state;
    static const int64_t sum_and_trial_ms[][2] = {
        {21000, 1051}, {20000, 1000}, {5000, 1000}, {1000, 1000}};
    struct goal goal = search_defaults().goal;
    for (int i = 0; i < 4; i++) {
        goal.sum_ns = sum_and_trial_ms[i][0] * MILLISECOND_NS;
        assert_int_equal(stretched_goal(goal).trial_ns, sum_and_trial_ms[i][1] * MILLISECOND_NS);
    }
}

#define assert_refused(member, value, words)                  \
    do {                                                      \
        struct search_options options = dut_search_options(); \
        options.member = (value);                             \
        assert_null(search_new(&options));                    \
        assert_non_null(strstr(failure_message(), words));    \
    } while (0)

static void senseless_options_are_refused(void **state)
{
    (void)state;
    assert_refused(goal.loss_ratio, 1, "loss goal of 100%");
    assert_refused(goal.exceed_ratio, NAN, "exceed ratio");
    assert_refused(goal.width, 0, "width of 0%");
    assert_refused(goal.trial_ns, 0, "above zero");
    assert_refused(goal.trial_ns, MILLISECOND_NS, "more than 1000 trials");
    assert_refused(min_pps, 0.5, "no frame");
    assert_refused(max_pps, 5, "below the minimum");
    assert_refused(max_pps, INFINITY, "needs a maximum");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(by_the_book_every_trial_is_whole),
        cmocka_unit_test(a_hint_is_tried_first_and_an_early_end_costs_what_elapsed),
        cmocka_unit_test(an_early_end_within_the_allowance_proves_nothing),
        cmocka_unit_test(irregular_results_leave_a_bound_unknown),
        cmocka_unit_test(a_loss_goal_of_zero_makes_both_results_the_same),
        cmocka_unit_test(trials_are_stretched_only_a_little_and_only_to_save),
        cmocka_unit_test(senseless_options_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
