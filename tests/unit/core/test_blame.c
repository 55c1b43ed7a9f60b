/* Loss causes, and whose fault a trial is. */
#include "unit.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/random.h"
#include "measure/verdict.h"

static struct losses explain(struct loss_evidence evidence, const char *dut, const char *far_ends)
{
    json_auto_t *dut_counters = json_loads(dut, 0, NULL);
    json_auto_t *far_counters = json_loads(far_ends, 0, NULL);
    evidence.dut = dut_counters;
    evidence.far_ends = far_counters;
    return explain_loss(&evidence);
}

static void frames_that_vanish_inside_are_netfilters_only_with_a_ruleset(void **state)
{
    (void)state;
    const char *dut = "{\"in.rx_packets\": 90, \"out.tx_packets\": 60, \"ip.InNoRoutes\": 5,"
                      "\"ip.OutTransmits\": 63}";
    const char *far_ends = "{\"in.tx_packets\": 90, \"in.tx_dropped\": 10}";
    for (int filters = 0; filters <= 1; filters++) {
        struct losses losses = explain(
            (struct loss_evidence){.lost = 40, .offered = 100, .filters = filters}, dut, far_ends);
        assert_int_equal(losses.counts[CAUSE_DUT_RING_FULL], 10);
        assert_int_equal(losses.counts[CAUSE_NO_ROUTE], 5);
        assert_int_equal(losses.counts[CAUSE_NEIGHBOR], 3);
        assert_int_equal(losses.counts[CAUSE_NETFILTER], filters ? 22 : 0);
        assert_int_equal(losses.unexplained, filters ? 0 : 22);
    }
}

static void frames_without_a_route_on_purpose_are_not_loss(void **state)
{
    (void)state;
    struct losses losses =
        explain((struct loss_evidence){.lost = 6, .unrouted = 40, .offered = 100},
                "{\"in.rx_packets\": 90, \"out.tx_packets\": 54, \"ip.InNoRoutes\": 36}",
                "{\"in.tx_packets\": 90, \"in.tx_dropped\": 10}");
    assert_int_equal(losses.counts[CAUSE_DUT_RING_FULL], 6);
    assert_int_equal(losses.counts[CAUSE_NO_ROUTE], 0);
}

static void causes_always_add_up_to_the_loss(void **state)
{
    (void)state;
    static const char *const names[] = {"in.rx_packets",   "in.tx_packets",  "in.tx_dropped",
                                        "out.tx_packets",  "out.tx_dropped", "out.rx_dropped",
                                        "ip.OutTransmits", "ip.InNoRoutes"};
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        json_auto_t *counters = json_object();
        for (size_t i = 0; i < COUNT_OF(names); i++)
            json_add_count(counters, names[i], (int64_t)random_below(&seed, 100) - 10);
        struct loss_evidence evidence = {.lost = (int64_t)random_below(&seed, 200),
                                         .unrouted = (int64_t)random_below(&seed, 50),
                                         .dut = counters,
                                         .far_ends = counters,
                                         .filters = round % 2};
        struct losses losses = explain_loss(&evidence);
        int64_t sum = losses.unexplained;
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++) {
            assert_true(losses.counts[cause] >= 0);
            sum += losses.counts[cause];
        }
        assert_true(losses.unexplained >= 0);
        assert_int_equal(sum, evidence.lost);
    }
}

/* One second at 1,000 pps, losing `lost` frames to one cause. */
static struct trial trial_losing(enum cause cause, int64_t lost, double busy_share)
{
    struct trial trial = {
        .plan = {.rate_pps = 1000, .duration_ns = SECOND_NS},
        .receives = true,
        .has_own_core = true,
        .planned_frames = 1000,
        .sent = 1000,
        .received = 1000 - lost,
        .lost = lost,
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
    struct trial late = trial_losing(CAUSE_NO_ROUTE, 0, 1), stalled = late;
    late.elapsed_ns += 2 * MILLISECOND_NS;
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
    overloaded.planned_frames = 0;
    overloaded.stalled_ns = 100 * MILLISECOND_NS;
    assert_false(dut_was_the_limit(&overloaded, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_that_vanish_inside_are_netfilters_only_with_a_ruleset),
        cmocka_unit_test(frames_without_a_route_on_purpose_are_not_loss),
        cmocka_unit_test(causes_always_add_up_to_the_loss),
        cmocka_unit_test(the_testers_faults_are_never_the_routers),
        cmocka_unit_test(a_policer_is_a_limit_and_a_filter_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
