/* Whose fault a trial is. */
#include "unit.h"

#include <stdlib.h>

#include "common/memory.h"
#include "measure/flood_verdict.h"
#include "measure/verdict.h"

/* One second at 1,000 pps, losing `lost` frames to one cause. */
static struct trial trial_losing(enum cause cause, int64_t lost, double busy_share)
{
    struct trial trial = {
        .plan = {.rate_pps = 1000, .duration_ns = SECOND_NS},
        .receives = true,
        .has_own_core = true,
        .counts = {.sent = 1000,
                   .received = 1000 - lost,
                   .lost = lost,
                   .sustained = 1000 - (double)lost},
        .loss_ratio = (double)lost / 1000,
        .elapsed_ns = SECOND_NS,
        .offered_pps = 1000,
        .busy_ns = busy_share * 1e9,
    };
    trial.losses.counts[cause] = lost;
    return trial;
}

static void assert_flaw(struct trial trial, const char *words)
{
    AUTO_FREE char *flaw = trial_flaw(&trial);
    assert_int_equal(!flaw, !words);
    if (flaw && words)
        assert_non_null(strstr(flaw, words));
}

static void the_testers_faults_are_never_the_routers(void **state)
{
    (void)state;
    assert_flaw(trial_losing(CAUSE_DUT_RING_FULL, 300, 1), NULL);
    assert_flaw(trial_losing(CAUSE_DUT_RING_FULL, 300, 0.5),
                "something else had the router's core");
    assert_flaw(trial_losing(CAUSE_TESTER_RING_FULL, 3, 1), "own receive ring");
    assert_flaw(trial_losing(CAUSE_TESTER_UNSENT, 1, 1), "never reached the link");
    struct stream_request asked = {.rate_pps = 1000, .frames = 1000};
    struct stream_report sent = {.sent = 1000, .elapsed_ns = 1001 * MILLISECOND_NS};
    assert_false(stream_fell_short(&asked, &sent, false));
    sent.elapsed_ns += MILLISECOND_NS;
    assert_true(stream_fell_short(&asked, &sent, false));
    sent = (struct stream_report){.sent = 999, .elapsed_ns = SECOND_NS};
    assert_true(stream_fell_short(&asked, &sent, false));
    struct trial late = trial_losing(CAUSE_NO_ROUTE, 0, 1), stalled = late;
    late.shortfall = (struct shortfall){998, 1000};
    assert_flaw(late, "fell short");
    stalled.lag_ns = 200 * MILLISECOND_NS;
    assert_flaw(stalled, "stalled");
}

static void a_policer_is_a_limit_and_a_filter_is_not(void **state)
{
    (void)state;
    struct trial clean = trial_losing(CAUSE_NETFILTER, 0, 0.3);
    struct trial filtered = trial_losing(CAUSE_NETFILTER, 400, 0.3);
    struct trial overloaded = trial_losing(CAUSE_DUT_RING_FULL, 400, 1);
    struct trial swamped = trial_losing(CAUSE_TESTER_RING_FULL, 400, 1);
    assert_false(dut_was_the_limit(&clean, &clean));
    assert_false(dut_was_the_limit(&filtered, &filtered));
    assert_false(dut_was_the_limit(&swamped, &clean));
    assert_true(dut_was_the_limit(&filtered, &clean));
    assert_true(dut_was_the_limit(&overloaded, NULL));
    struct trial lucky = trial_losing(CAUSE_NETFILTER, 300, 0.3);
    assert_true(dut_was_the_limit(&filtered, &lucky));
    lucky.counts.sent = 30; /* too few to tell 30% from 40% */
    assert_false(dut_was_the_limit(&filtered, &lucky));
    overloaded.plan.rate_pps = 0;
    overloaded.stalled_ns = 100 * MILLISECOND_NS;
    assert_false(dut_was_the_limit(&overloaded, NULL));
}

static void a_defence_is_not_blamed_for_what_the_ring_dropped(void **state)
{
    (void)state;
    struct flood_findings findings = {
        .survival_before = 1,
        .survival = 0.94,
        .valid_before = 500,
        .valid_frames = 1000,
        .offered = 1e6,
        .health.idle_ratio = 0.5,
        .losses = {.counts = {[CAUSE_FAST_PATH] = 979000, [CAUSE_DUT_RING_FULL] = 20000},
                   .not_admitted = 20000}};
    assert_string_equal(flood_gave_way(&findings), "dut_ring_full");
    findings.survival = 0.02; /* as by a policer */
    assert_string_equal(flood_gave_way(&findings), "fast_path");
    findings.survival = 0.94;
    findings.losses.not_admitted = findings.losses.counts[CAUSE_DUT_RING_FULL] = 100;
    assert_string_equal(flood_gave_way(&findings), "fast_path");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_testers_faults_are_never_the_routers),
        cmocka_unit_test(a_defence_is_not_blamed_for_what_the_ring_dropped),
        cmocka_unit_test(a_policer_is_a_limit_and_a_filter_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
