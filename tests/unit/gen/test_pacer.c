#include "unit.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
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

/* Sends every frame at the moment when it is due, and returns the stream that is next, or -1. */
static int send_next(struct pacer *const *pacers, size_t count, uint64_t *now)
{
    struct pacer *first = NULL;
    int index = -1;
    for (size_t i = 0; i < count; i++)
        if (pacers[i]->sent < pacers[i]->pace.frames &&
            (!first || pacer_next(pacers[i]) < pacer_next(first))) {
            first = pacers[i];
            index = (int)i;
        }
    if (!first)
        return -1;
    *now = MAX(*now, pacer_next(first));
    assert_true(pacer_due(first, *now));
    pacer_sent(first, 1, *now);
    return index;
}

/* The share of the first stream's frames that a token bucket passes, once it has run dry. */
static double policed_share(double first_pps, double second_pps, double passed_pps,
                            uint64_t stall_ns)
{
    enum { SECONDS = 5, DEPTH = 5 };
    const double rates[2] = {first_pps, second_pps};
    struct pacer pacers[2], *const both[2] = {&pacers[0], &pacers[1]};
    for (size_t i = 0; i < 2; i++)
        pacers[i] = pacer_make(&(struct pace){rates[i], (uint64_t)(rates[i] * SECONDS),
                                              SECONDS * 1000000000L, BURST, .seed = i},
                               0, 1e9);
    pacer_interleave(both, 2);
    double tokens = 0, passed = 0;
    uint64_t now = 0, before = 0;
    for (int stream; (stream = send_next(both, 2, &now)) >= 0;) {
        tokens = fmin(DEPTH, tokens + (double)(now - before) * passed_pps / 1e9);
        passed += tokens >= 1 && stream == 0;
        tokens -= tokens >= 1;
        before = now;
        if (pacers[0].sent == 100 && stream == 0)
            now += stall_ns;
    }
    for (size_t i = 0; i < 2; i++)
        assert_true(fabs(pacer_elapsed(&pacers[i]) / SECONDS / 1e9 - 1) < 1e-6);
    return passed / (first_pps * SECONDS);
}

static void a_policer_treats_streams_alike(void **state)
{
    (void)state;
    static const double cases[][3] = {
        {1000, 48000, 20000}, {1000, 39000, 20000}, {1000, 1000, 1000}, {10000, 1000, 5500}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        for (uint64_t stall_ns = 0; stall_ns <= 3333333; stall_ns += 3333333) {
            const double *pps = cases[i], fair = pps[2] / (pps[0] + pps[1]);
            assert_true(fabs(policed_share(pps[0], pps[1], pps[2], stall_ns) - fair) < 0.025);
        }
}

static void cores_take_turns(void **state)
{
    (void)state;
    enum { CORES = 3, FRAMES = 3001 };
    for (uint64_t group = 1; group <= 50; group += 49) {
        struct pacer pacers[CORES], *const all[CORES] = {&pacers[0], &pacers[1], &pacers[2]};
        for (size_t i = 0; i < CORES; i++)
            pacers[i] = pacer_make(&(struct pace){1000, FRAMES / CORES + !i, 1000000000, BURST,
                                                  .group = group, .turn = (double)i / CORES,
                                                  .slots = (double)FRAMES / CORES},
                                   0, 1e9);
        uint64_t now = 0, frame = 0;
        for (int core; (core = send_next(all, CORES, &now)) >= 0; frame++) {
            assert_int_equal(core, frame / group % CORES);
            assert_int_equal(now, llround((double)(frame - frame % group) * 1e6 / CORES));
        }
        assert_int_equal(frame, FRAMES);
        for (size_t i = 0; i < CORES; i++)
            assert_true(fabs(pacer_elapsed(&pacers[i]) - FRAMES * 1e6 / CORES) < 2);
    }
}

static void a_steady_stream_keeps_no_phase_to_bursts(void **state)
{
    (void)state;
    struct pacer steady =
        pacer_make(&(struct pace){1000, 4000, 4000000000, BURST, .seed = 1}, 0, 1e9);
    struct pacer bursts =
        pacer_make(&(struct pace){8000, 32000, 4000000000, BURST, .group = 8}, 0, 1e9);
    struct pacer *const both[] = {&steady, &bursts};
    pacer_interleave(both, 2);
    static uint64_t times[2][4000];
    uint64_t now = 0, by_quarter[4] = {0};
    for (int stream; (stream = send_next(both, 2, &now)) >= 0;)
        times[stream][(both[stream]->sent - 1) / (stream ? 8 : 1)] = now;
    for (size_t i = 0; i < 4000; i++)
        by_quarter[(1000000 + times[0][i] - times[1][i]) / 250000 % 4]++;
    for (size_t i = 0; i < 4; i++)
        assert_in_range(by_quarter[i], 900, 1100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(count_is_exact_and_rate_within_a_thousandth_from_one_pps_up),
        cmocka_unit_test(a_policer_treats_streams_alike),
        cmocka_unit_test(cores_take_turns),
        cmocka_unit_test(a_steady_stream_keeps_no_phase_to_bursts),
        cmocka_unit_test(a_low_rate_never_clumps_after_a_stall),
        cmocka_unit_test(a_stall_is_spread_over_the_rest),
        cmocka_unit_test(a_late_stall_is_repaid_at_a_bounded_rate_and_shows),
        cmocka_unit_test(a_rate_beyond_the_sender_ends_on_time_with_frames_unsent),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
