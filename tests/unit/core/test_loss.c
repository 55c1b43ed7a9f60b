/* The causes of loss, from counters as the agents send them. */
#include "unit.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "common/random.h"
#include "measure/loss.h"

static struct port_report ports[LAB_PORTS_MAX];
static struct dut_counters dut, far_ends;

/* The texts have ' for ". */
static struct dut_counters decode(const char *text)
{
    AUTO_FREE char *copy = format_text("%s", text);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_auto_t *reply = json_loads(copy, 0, NULL);
    assert_non_null(reply);
    return dut_counters_decode(reply);
}

/* Of 100 frames, 10 overflow the ring and `left` come out. */
static struct loss_evidence router(int left, const char *egress, const char *more)
{
    AUTO_FREE char *text = format_text("{'links': [{'rx_packets': 90}, {'tx_packets': %d, "
                                       "'tx_dropped': 0 %s}], 'ip.InDelivers': 0, %s}",
                                       left, egress, more);
    memset(ports, 0, sizeof ports);
    dut = decode(text);
    far_ends = decode("{'links': [{'tx_packets': 90, 'tx_dropped': 10}, {'rx_packets': 0}]}");
    return (struct loss_evidence){1,
                                  2,
                                  .lost = 100 - left,
                                  .offered = 100,
                                  .ports = ports,
                                  .dut = &dut,
                                  .far_ends = &far_ends};
}

static void assert_losses(struct losses losses, const char *expected, int64_t unexplained)
{
    json_auto_t *drops = losses_json(&losses);
    AUTO_FREE char *text = json_dumps(drops, JSON_COMPACT);
    for (char *quote = text; (quote = strchr(quote, '"'));)
        *quote = '\'';
    assert_string_equal(text, expected);
    assert_int_equal(losses.unexplained, unexplained);
}

static void assert_explained(struct loss_evidence evidence, const char *expected,
                             int64_t unexplained)
{
    assert_losses(explain_loss(&evidence), expected, unexplained);
}

#define PASSED_63 \
    "'ip.InReceives': 90, 'ip.InNoRoutes': 5, 'ip.OutTransmits': 63, 'ip.OutRequests': 0"

static void frames_that_vanish_inside_are_netfilters_only_with_a_ruleset(void **state)
{
    (void)state;
    struct loss_evidence evidence = router(60, "", PASSED_63 ", 'neighbor.res_failed': 1");
    assert_explained(evidence, "{'dut_ring_full':10,'no_route':5,'neighbor':3}", 22);
    evidence.droppers.netfilter = true;
    assert_explained(evidence, "{'dut_ring_full':10,'no_route':5,'netfilter':22,'neighbor':3}", 0);
}

static void the_neighbor_table_is_blamed_only_on_its_own_evidence(void **state)
{
    (void)state;
    assert_explained(router(60, "", PASSED_63 ", 'neighbor.res_failed': 0"),
                     "{'dut_ring_full':10,'no_route':5}", 25);
    assert_explained(router(60, ", 'qdisc_drops': 2, 'qdisc_backlog': 1",
                            PASSED_63 ", 'neighbor.unresolved': 1"),
                     "{'dut_ring_full':10,'no_route':5,'qdisc':3}", 22);
}

static void an_icmp_error_that_the_qdisc_drops_is_no_discard(void **state)
{
    (void)state;
    assert_explained(router(60, ", 'qdisc_drops': 31", "'ip.OutDiscards': 1"),
                     "{'dut_ring_full':10,'qdisc':30}", 0);
    assert_explained(router(60, ", 'qdisc_drops': 0", "'ip.OutDiscards': 30"),
                     "{'dut_ring_full':10,'ip_discard':30}", 0);
}

static void an_old_kernel_names_only_what_it_counts(void **state)
{
    (void)state;
    assert_explained(router(50, "", "'ip.InReceives': 90, 'ip.ForwDatagrams': 50"),
                     "{'dut_ring_full':10}", 40);
    assert_explained(
        router(50, "",
               "'ip.InReceives': 90, 'ip.ForwDatagrams': 50, 'route_cache.gc_dst_overflow': 38"),
        "{'dut_ring_full':10,'route_cache_full':38}", 2);
    struct loss_evidence evidence =
        router(50, "", "'ip.InReceives': 90, 'ip.ForwDatagrams': 80, 'neighbor.unresolved': 1");
    evidence.droppers.netfilter = true;
    assert_explained(evidence, "{'dut_ring_full':10,'netfilter':10,'neighbor':30}", 0);
    evidence.droppers.postrouting = true; /* now either may have dropped those 30 */
    assert_explained(evidence, "{'dut_ring_full':10,'netfilter':10}", 30);
    dut.neighbor.unresolved = 0;
    assert_explained(evidence, "{'dut_ring_full':10,'netfilter':40}", 0);
}

/* The router sent 4 solicitations, and the tester's tally may have one more or one fewer. */
static void a_solicitation_at_the_edge_of_a_trial_blames_no_ruleset(void **state)
{
    (void)state;
    for (int seen = 3; seen <= 5; seen++) {
        struct loss_evidence evidence =
            router(24, "",
                   "'ip.InReceives': 90, 'ip.OutTransmits': 94, 'ip.OutRequests': 4, "
                   "'neighbor.res_failed': 1");
        evidence.lost = 80;
        evidence.droppers.netfilter = true;
        ports[1].discovery = seen;
        struct losses losses = explain_loss(&evidence);
        assert_int_equal(losses.counts[CAUSE_NETFILTER], 0);
        assert_int_equal(losses.counts[CAUSE_NEIGHBOR], seen < 4 ? 69 : 70);
    }
}

static void xdp_and_netfilter_each_get_their_own(void **state)
{
    (void)state;
    struct loss_evidence evidence =
        router(54, "", "'ip.InReceives': 60, 'ip.OutTransmits': 54, 'ip.OutRequests': 0");
    dut.links[0].tx_packets = (double)(ports[0].stray = 30); /* by XDP_TX */
    evidence.droppers = (struct droppers){.fast_path = true, .netfilter = true};
    assert_explained(evidence, "{'dut_ring_full':10,'fast_path':30,'netfilter':6}", 0);
}

static void frames_without_a_route_on_purpose_are_not_loss(void **state)
{
    (void)state;
    struct loss_evidence evidence = router(54, "", "'ip.InNoRoutes': 36");
    evidence.lost = 6;
    evidence.unrouted = 40;
    assert_explained(evidence, "{'dut_ring_full':6}", 0);
    assert_int_equal(explain_loss(&evidence).not_admitted, 10);
}

static void each_direction_gets_what_must_be_its_own(void **state)
{
    (void)state;
    struct loss_evidence directions[2] = {router(60, ", 'qdisc_drops': 7", "'ip.InReceives': 0")};
    directions[1] = directions[0];
    directions[1].ingress = 2;
    directions[1].egress = 1;
    directions[1].lost = 5;
    struct losses each[2],
        together = {
            .counts = {[CAUSE_DUT_RING_FULL] = 10, [CAUSE_QDISC] = 7, [CAUSE_NETFILTER] = 28}};
    explain_both_ways(directions, &together, each);
    assert_losses(each[0], "{'dut_ring_full':10,'netfilter':23,'qdisc':7}", 0);
    assert_losses(each[1], "{'netfilter':5}", 0);
    together.counts[CAUSE_NETFILTER] = 20;
    together.counts[CAUSE_NO_ROUTE] = 8;
    explain_both_ways(directions, &together, each);
    assert_losses(each[0], "{'dut_ring_full':10,'no_route':3,'netfilter':15,'qdisc':7}", 5);
    assert_losses(each[1], "{}", 5);
}

static void an_absent_counter_stays_absent_and_a_narrow_one_wraps(void **state)
{
    (void)state;
    struct dut_counters before = decode("{'links': [{'qdisc_drops': 4294967290}]}");
    struct dut_counters after = decode("{'links': [{'qdisc_drops': 4, 'qdisc_backlog': 9}], "
                                       "'conntrack.drop': 3, 'ip.InNoRoutes': 8}");
    struct dut_counters moved = dut_counters_moved(&before, &after);
    assert_true(moved.links[0].qdisc_drops == 10 && moved.links[0].qdisc_backlog == 9);
    assert_true(moved.conntrack.drop == 3);
    assert_true(isnan(moved.ip.in_no_routes) && isnan(moved.busy_ns));
    assert_true(isnan(moved.links[1].tx_packets));
}

static void causes_always_add_up_to_the_loss(void **state)
{
    (void)state;
    for (uint64_t seed = 0, round = 0; round < 2000; round++) {
        struct loss_evidence evidence = router(0, "", PASSED_63);
        double counts[sizeof dut / sizeof(double)];
        for (size_t i = 0; i < COUNT_OF(counts); i++)
            counts[i] = random_below(&seed, 3) ? NAN : (double)random_below(&seed, 100);
        memcpy(&dut, counts, sizeof dut);
        evidence.lost = (int64_t)random_below(&seed, 200);
        evidence.unrouted = (int64_t)random_below(&seed, 50);
        evidence.droppers = (struct droppers){round & 1, round & 2, round & 4, round & 8};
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

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_that_vanish_inside_are_netfilters_only_with_a_ruleset),
        cmocka_unit_test(the_neighbor_table_is_blamed_only_on_its_own_evidence),
        cmocka_unit_test(an_icmp_error_that_the_qdisc_drops_is_no_discard),
        cmocka_unit_test(an_old_kernel_names_only_what_it_counts),
        cmocka_unit_test(a_solicitation_at_the_edge_of_a_trial_blames_no_ruleset),
        cmocka_unit_test(xdp_and_netfilter_each_get_their_own),
        cmocka_unit_test(frames_without_a_route_on_purpose_are_not_loss),
        cmocka_unit_test(each_direction_gets_what_must_be_its_own),
        cmocka_unit_test(an_absent_counter_stays_absent_and_a_narrow_one_wraps),
        cmocka_unit_test(causes_always_add_up_to_the_loss),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
