/* Linux's NIC drivers, modelled behind the ethtool ioctl: when their counters move, and what they
 * refuse. */
#include "unit.h"

#include <errno.h>
#include <linux/ethtool.h>
#include <math.h>

#include "common/clock.h"
#include "common/cpu_choice.h"
#include "common/ethtool.h"
#include "common/interface.h"
#include "common/memory.h"
#include "common/nic_statistics.h"
#include "measure/loss.h"
#include "measure/queue_spread.h"

enum { OFFERED = 1000, IN_THE_RING = 400, AT_THE_TESTER = 70 };
#define TRIAL_NS (300 * MILLISECOND_NS)

static const struct driver {
    const char *name, *first_queue;
    int64_t period_ms; /* between its own fetches; 0 for one after each reading */
    bool uses_rx_dropped, sends_blocks;
} drivers[] = {
    {"ixgbe", "rx_queue_0_packets", .period_ms = 2000},
    {"i40e", "rx-0.packets", 1000, .uses_rx_dropped = true},
    {"ice", "rx_queue_0_packets", 1000, .uses_rx_dropped = true},
    {"mlx5_core", "rx0_packets", .period_ms = 0},
    {"mlx5_core", "rx0_packets", .uses_rx_dropped = true},
    {"bnxt_en", "[0]: rx_ucast_packets", 1000, .sends_blocks = true},
};

struct counts {
    double taken, dropped;
};

static struct {
    const struct driver *driver;
    int64_t now_ns, period_ns;
    struct counts in_nic, in_block, in_driver;
    uint64_t udp_fields;
} nic;

static void plug_in(const struct driver *driver)
{
    nic = (typeof(nic)){.driver = driver,
                        .period_ns = driver->period_ms * MILLISECOND_NS,
                        .udp_fields = RXH_IP_SRC | RXH_IP_DST};
}

/* At its worst: bnxt's timer runs just before each new block comes. */
static void pass(int64_t duration_ns)
{
    int64_t end_ns = nic.now_ns + duration_ns;
    for (int64_t i = nic.period_ns ? end_ns / nic.period_ns - nic.now_ns / nic.period_ns : 0;
         i--;) {
        nic.in_driver = nic.driver->sends_blocks ? nic.in_block : nic.in_nic;
        nic.in_block = nic.in_nic;
    }
    nic.now_ns = end_ns;
}

bool interface_ethtool(const char *name, void *command)
{
    (void)name;
    struct ethtool_drvinfo *info = command;
    struct ethtool_coalesce *coalesce = command;
    struct ethtool_channels *channels = command;
    struct ethtool_rxnfc *hash = command;
    switch (info->cmd) {
    case ETHTOOL_GDRVINFO:
        snprintf(info->driver, sizeof info->driver, "%s", nic.driver->name);
        info->n_stats = 1;
        return true;
    case ETHTOOL_GSTRINGS:
        snprintf((char *)((struct ethtool_gstrings *)command)->data, ETH_GSTRING_LEN, "%s",
                 nic.driver->first_queue);
        return true;
    case ETHTOOL_GSTATS:
        nic.in_driver = nic.driver->sends_blocks ? nic.in_driver : nic.in_nic;
        ((struct ethtool_stats *)command)->data[0] = (uint64_t)nic.in_driver.taken;
        return true;
    case ETHTOOL_GCOALESCE:
        coalesce->stats_block_coalesce_usecs =
            nic.driver->sends_blocks ? (uint32_t)(nic.period_ns / 1000) : 0;
        return true;
    case ETHTOOL_SCOALESCE:
        nic.period_ns = coalesce->stats_block_coalesce_usecs * INT64_C(1000);
        return true;
    case ETHTOOL_GCHANNELS:
        channels->combined_count = channels->max_combined = 8;
        return true;
    case ETHTOOL_GRXFH:
        hash->data = hash->flow_type == UDP_V4_FLOW ? nic.udp_fields & 0xff : nic.udp_fields >> 8;
        return true;
    case ETHTOOL_SRXFH:
        nic.udp_fields |= hash->data << (hash->flow_type == UDP_V4_FLOW ? 0 : 8);
        return true;
    default:
        errno = EBUSY;
        return false;
    }
}

/* Frames are counted as they are taken from the ring, except by bnxt. */
static struct dut_counters read_counters(bool with_care)
{
    if (with_care) {
        pass(nic_statistics_delay_ns("in"));
        json_decref(nic_statistics("in"));
    }
    struct dut_counters counters = dut_counters_decode(NULL);
    struct link_counters *in = &counters.links[0];
    in->rx_packets = (nic.driver->sends_blocks ? nic.in_driver : nic.in_nic).taken;
    in->rx_dropped = nic.driver->uses_rx_dropped ? nic.in_driver.dropped : 0;
    in->rx_missed = nic.driver->uses_rx_dropped ? 0 : nic.in_driver.dropped;
    if (!nic.period_ns)
        nic.in_driver = nic.in_nic;
    return counters;
}

static struct losses trial(int in_the_ring, int at_the_tester, bool with_care)
{
    static struct dut_counters before;
    if (!nic.in_nic.taken)
        before = read_counters(with_care);
    pass(TRIAL_NS);
    nic.in_nic.taken += OFFERED - in_the_ring;
    nic.in_nic.dropped += in_the_ring;
    struct dut_counters after = read_counters(with_care), far_ends = dut_counters_decode(NULL);
    struct dut_counters moved = dut_counters_moved(&before, &after);
    before = after;
    struct port_report ports[LAB_PORTS_MAX] = {[1].missed = at_the_tester};
    return explain_loss(&(struct loss_evidence){1, 2, .lost = in_the_ring + at_the_tester,
                                                .offered = OFFERED, .ports = ports, .dut = &moved,
                                                .far_ends = &far_ends});
}

static void each_trial_gets_its_own_ring_drops(void **state)
{
    (void)state;
    for (const struct driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++) {
        plug_in(driver);
        nic_statistics_hasten("in");
        assert_true(nic_statistics_delay_ns("in") < 600 * MILLISECOND_NS);
        for (int i = 0; i < 20; i++) {
            int in_the_ring = i % 3 ? 0 : IN_THE_RING + i;
            struct losses losses = trial(in_the_ring, AT_THE_TESTER, true);
            assert_int_equal(losses.counts[CAUSE_DUT_RING_FULL], in_the_ring);
            assert_int_equal(losses.counts[CAUSE_TESTER_RING_FULL], AT_THE_TESTER);
        }
    }
}

/* As with a driver that nothing can hurry. */
static void late_ring_drops_never_hide_the_testers_own(void **state)
{
    (void)state;
    for (const struct driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++) {
        plug_in(driver);
        assert_int_equal(trial(IN_THE_RING, 0, false).unexplained, IN_THE_RING);
        for (int i = 0; i < 10; i++)
            assert_int_equal(trial(0, AT_THE_TESTER, false).counts[CAUSE_TESTER_RING_FULL],
                             AT_THE_TESTER);
        assert_true(nic.in_driver.dropped == IN_THE_RING);
    }
}

static void rx_dropped_of_frames_that_got_in_is_no_full_ring(void **state)
{
    (void)state;
    struct dut_counters dut = dut_counters_decode(NULL), far_ends = dut;
    dut.links[0].rx_packets = OFFERED - 5;
    dut.links[0].rx_dropped = 30;
    struct port_report ports[LAB_PORTS_MAX] = {0};
    struct losses losses = explain_loss(&(struct loss_evidence){
        1, 2, .lost = 30, .offered = OFFERED, .ports = ports, .dut = &dut, .far_ends = &far_ends});
    assert_int_equal(losses.counts[CAUSE_DUT_RING_FULL], 5);
    assert_int_equal(losses.unexplained, 25);
}

static void each_drivers_queues_are_counted_or_null(void **state)
{
    (void)state;
    for (const struct driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++) {
        plug_in(driver);
        nic.in_nic.taken = nic.in_driver.taken = 77;
        json_auto_t *statistics = nic_statistics("in"), *one = nic_queue_frames(statistics, 1);
        assert_int_equal(json_integer_value(json_array_get(one, 0)), 77);
        assert_true(json_is_null(nic_queue_frames(statistics, 2)));
    }
    json_auto_t *lopsided = json_pack("[i, i]", 900, 100), *few = json_pack("[i, i]", 9, 1);
    assert_true(queue_imbalance(lopsided) == 1.8 && queue_imbalance(few) == 1);
}

static void several_queues_get_udp_ports_hashed(void **state)
{
    (void)state;
    plug_in(&drivers[0]);
    nic.udp_fields |= nic.udp_fields << 8;
    assert_true(json_is_false(ethtool_hashes_udp_ports("in")));
    assert_true(ethtool_set_queues("in", 8));
    assert_true(json_is_true(ethtool_hashes_udp_ports("in")));
}

static void a_busy_e810_names_irdma(void **state)
{
    (void)state;
    for (const struct driver *driver = drivers; driver < drivers + COUNT_OF(drivers); driver++) {
        plug_in(driver);
        assert_false(ethtool_set_queues("in", 2));
        assert_non_null(strstr(failure_message(), "channel.combined=2: Device or resource busy"));
        assert_int_equal(!!strstr(failure_message(), "irdma"), strcmp(driver->name, "ice") == 0);
    }
}

static cpu_set_t pair_of(int cpu)
{
    AUTO_FREE char *list = format_text("%d,%d", cpu % 8, cpu % 8 + 8);
    return cpu_list_parse(list);
}

/* Two nodes of four cores with two threads each, and the NIC on the first. */
static void cores_are_near_the_nic_and_share_no_physical_one(void **state)
{
    (void)state;
    struct cpu_candidates server = {.usable = cpu_list_parse("0-15"),
                                    .isolated = cpu_list_parse("2"),
                                    .near = cpu_list_parse("0-3,8-11"),
                                    .siblings = pair_of};
    json_auto_t *chosen = cpus_choose(server, 3), *expected = json_pack("[i, i, i]", 2, 11, 9);
    assert_true(json_equal(chosen, expected));
    json_auto_t *all = cpus_choose(server, 17);
    assert_int_equal(json_array_size(all), 16);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_trial_gets_its_own_ring_drops),
        cmocka_unit_test(late_ring_drops_never_hide_the_testers_own),
        cmocka_unit_test(rx_dropped_of_frames_that_got_in_is_no_full_ring),
        cmocka_unit_test(each_drivers_queues_are_counted_or_null),
        cmocka_unit_test(several_queues_get_udp_ports_hashed),
        cmocka_unit_test(a_busy_e810_names_irdma),
        cmocka_unit_test(cores_are_near_the_nic_and_share_no_physical_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
