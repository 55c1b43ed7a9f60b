/* The back-to-back search, its buffer time, and the loads of the frame loss curve. */
#include "unit.h"

#include <math.h>

#include "common/random.h"
#include "search/burst.h"
#include "search/curve.h"

static struct burst_search run(struct burst_search search, uint64_t dut_frames,
                               uint64_t tester_frames)
{
    unsigned trials = 0;
    for (uint64_t frames; (frames = burst_next(&search));) {
        assert_in_range(frames, 1, search.max_frames);
        assert_in_range(++trials, 1, burst_most_trials(&search));
        enum burst_outcome outcome = frames <= dut_frames ? BURST_PASSED : BURST_LOST;
        burst_report(&search, frames > tester_frames ? BURST_TESTER_SHORT : outcome);
    }
    return search;
}

static void the_longest_burst_is_exact(void **state)
{
    (void)state;
    for (uint64_t seed = 0, random = 1; seed < 2000; seed++) {
        uint64_t most = 1 + random_below(&random, UINT64_C(1) << seed % 40);
        uint64_t longest = random_below(&random, most);
        struct burst_search search =
            run((struct burst_search){.max_frames = most, .retries = seed % 3}, longest, most);
        assert_int_equal(search.passed_frames, longest);
        assert_int_equal(search.failed_frames, longest + 1);
        assert_int_equal(burst_limit(&search), SEARCH_LIMIT_DUT);
    }
}

static void a_width_ends_it_sooner(void **state)
{
    (void)state;
    struct burst_search search =
        run((struct burst_search){.max_frames = 1000000, .width = 0.1}, 1000, UINT64_MAX);
    assert_int_equal(search.passed_frames, 928);
    assert_int_equal(search.failed_frames, 1024);
}

static void other_limits_are_named(void **state)
{
    (void)state;
    struct burst_search start = {.max_frames = 5000}, search = run(start, 9000, 9000);
    assert_int_equal(burst_limit(&start), SEARCH_LIMIT_TRIALS);
    assert_int_equal(search.passed_frames, 5000);
    assert_int_equal(burst_limit(&search), SEARCH_LIMIT_MAXIMUM);
    search = run(start, 9000, 2000);
    assert_int_equal(search.passed_frames, 2000);
    assert_int_equal(search.failed_frames, 0);
    assert_int_equal(burst_limit(&search), SEARCH_LIMIT_TESTER);
}

static void one_loss_or_shortfall_is_tried_again(void **state)
{
    (void)state;
    struct burst_search search = {.max_frames = 5000, .retries = 1};
    burst_report(&search, BURST_LOST);
    burst_report(&search, BURST_TESTER_SHORT);
    assert_int_equal(burst_next(&search), 256);
    burst_report(&search, BURST_PASSED);
    assert_int_equal(burst_next(&search), 1024);
}

static void buffer_time_leaves_out_what_was_forwarded(void **state)
{
    (void)state;
    /* At 1 Mpps into 750 kpps, 1,024 frames fill 256 slots, which hold 256 us of the burst. */
    assert_int_equal(llround(burst_implied_ns(1024, 1e6)), 1024000);
    assert_int_equal(llround(burst_buffer_ns(1024, 1e6, 750e3)), 256000);
    assert_true(isnan(burst_buffer_ns(1024, 1e6, 1e6)));
    assert_true(isnan(burst_buffer_ns(1024, 1e6, NAN)));
}

/* `outcomes` has a letter for each trial: x lost, . lossless, t tester short. */
static void assert_curve(unsigned steps, const char *outcomes, double step_pps)
{
    struct curve curve = {.max_pps = 1000, .steps = steps};
    for (int i = 0; outcomes[i]; i++) {
        assert_true(curve_next_pps(&curve) == 1000 - i * step_pps);
        enum curve_outcome outcome = outcomes[i] == '.' ? CURVE_LOSSLESS : CURVE_LOST;
        curve_report(&curve, outcomes[i] == 't' ? CURVE_TESTER_SHORT : outcome);
    }
    assert_true(curve_next_pps(&curve) == 0);
}

static void the_curve_ends_after_two_lossless_trials_in_a_row(void **state)
{
    (void)state;
    assert_curve(0, "..", 100);
    assert_curve(20, "xx.x..", 50);
    assert_curve(10, "tt.t..", 100);
    assert_curve(4, "xxxxxxxxxx", 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_longest_burst_is_exact),
        cmocka_unit_test(a_width_ends_it_sooner),
        cmocka_unit_test(other_limits_are_named),
        cmocka_unit_test(one_loss_or_shortfall_is_tried_again),
        cmocka_unit_test(buffer_time_leaves_out_what_was_forwarded),
        cmocka_unit_test(the_curve_ends_after_two_lossless_trials_in_a_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
