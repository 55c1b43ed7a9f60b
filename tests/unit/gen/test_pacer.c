#include "unit.h"

#include <math.h>

#include "common/random.h"
#include "tx/pacer.h"

enum { BURST = 32 };

struct outcome {
    struct pacer pacer;
    uint64_t most_in_a_millisecond;
};

/* Ticks are nanoseconds. The sender looks every `turn_ns`, and sleeps once at `stall_at_ns`. */
static struct outcome simulate(double rate_pps, double seconds, uint64_t turn_ns,
                               uint64_t stall_at_ns, uint64_t stall_ns)
{
    struct pace pace = {rate_pps, (uint64_t)llround(rate_pps * seconds), (int64_t)(seconds * 1e9),
                        .burst = BURST};
    struct outcome outcome = {.pacer = pacer_make(&pace, 0, 1e9)};
    struct pacer *pacer = &outcome.pacer;
    uint64_t millisecond = 0, in_it = 0;
    for (uint64_t now = 0; !pacer_finished(pacer, now); now += turn_ns) {
        if (stall_ns && now >= stall_at_ns) {
            now += stall_ns;
            stall_ns = 0;
        }
        size_t due = pacer_due(pacer, now);
        assert_true(due <= BURST);
        if (due)
            pacer_sent(pacer, due, now);
        in_it = now / 1000000 == millisecond ? in_it + due : due;
        millisecond = now / 1000000;
        if (in_it > outcome.most_in_a_millisecond)
            outcome.most_in_a_millisecond = in_it;
    }
    return outcome;
}

static void count_is_exact_and_rate_within_a_thousandth_from_one_pps_up(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (int i = 0; i < 40; i++) {
        double rate_pps = i ? round(pow(10, 7 * random_fraction(&seed))) : 1;
        struct outcome outcome = simulate(rate_pps, 1, 2000, 0, 0);
        assert_int_equal(outcome.pacer.sent, rate_pps);
        assert_true(fabs(pacer_elapsed(&outcome.pacer) / 1e9 - 1) < 0.001);
        assert_true((double)outcome.most_in_a_millisecond <= rate_pps / 1000 + BURST);
    }
}

static void a_low_rate_never_clumps_after_a_stall(void **state)
{
    (void)state;
    struct outcome outcome = simulate(500, 2, 1000, 500000000, 50000000);
    assert_int_equal(outcome.pacer.sent, 1000);
    assert_int_equal(outcome.most_in_a_millisecond, 1);
}

static void a_stall_is_spread_over_the_rest(void **state)
{
    (void)state;
    struct outcome outcome = simulate(1e6, 1, 1000, 500000000, 20000000);
    assert_int_equal(outcome.pacer.sent, 1000000);
    assert_true(fabs(pacer_elapsed(&outcome.pacer) / 1e9 - 1) < 0.001);
    assert_in_range(outcome.most_in_a_millisecond, 1040, 1045);
    assert_in_range(outcome.pacer.worst_lag, 19990000, 20010000);
}

static void a_late_stall_is_repaid_at_a_bounded_rate_and_shows(void **state)
{
    (void)state;
    struct outcome outcome = simulate(1e6, 1, 1000, 990000000, 9000000);
    assert_in_range(outcome.most_in_a_millisecond, 1000, 1252);
    assert_true(pacer_elapsed(&outcome.pacer) > 1.005e9);
}

static void a_rate_beyond_the_sender_ends_on_time_with_frames_unsent(void **state)
{
    (void)state;
    struct outcome outcome = simulate(1e8, 1, 10000, 0, 0);
    assert_true(outcome.pacer.sent < 4000000);
    assert_in_range(pacer_elapsed(&outcome.pacer), 1e9, 1.04e9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(count_is_exact_and_rate_within_a_thousandth_from_one_pps_up),
        cmocka_unit_test(a_low_rate_never_clumps_after_a_stall),
        cmocka_unit_test(a_stall_is_spread_over_the_rest),
        cmocka_unit_test(a_late_stall_is_repaid_at_a_bounded_rate_and_shows),
        cmocka_unit_test(a_rate_beyond_the_sender_ends_on_time_with_frames_unsent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
