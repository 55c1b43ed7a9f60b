/* Timestamp probes between two modelled NICs, each with a clock of its own; and delay variation. */
#include "unit.h"

#include <math.h>
#include <netinet/in.h>

#include "common/clock.h"
#include "common/memory.h"
#include "model/tester_report.h"
#include "packet/checksum.h"
#include "packet/space.h"
#include "rx/probes.h"

enum { LATENCY_NS = 7300, READING_NS = 900, QUEUE_FRAMES = 64 };

static struct {
    int64_t now_ns;
    double drift;                        /* of the receiver's clock */
    int64_t (*delay_ns)(uint16_t probe); /* below 0 to lose it */
    int64_t stale_ns;                    /* by which each time of departure is too old */
    unsigned readings, interrupt_every;
    int64_t left_ns, arrives_ns[QUEUE_FRAMES];
    uint16_t numbers[QUEUE_FRAMES];
    size_t head, tail;
} world;

static struct timed_port sender, receiver;
static struct probes probes;

static int64_t clock_at(const struct timed_port *port, int64_t ns)
{
    return port == &sender ? ns + 1700000000 * SECOND_NS
                           : ns + llround((double)ns * world.drift) + 5 * SECOND_NS;
}

static int64_t read_clock_ns(struct timed_port *port)
{
    bool is_interrupted = world.interrupt_every && ++world.readings % world.interrupt_every == 0;
    world.now_ns += READING_NS + (is_interrupted ? 50000 : 0);
    return clock_at(port, world.now_ns);
}

static bool send_probe(struct timed_port *port, const uint8_t *frame, size_t length)
{
    uint16_t number;
    assert_true(ptp_recognize(frame, length, &number));
    world.left_ns = clock_at(port, world.now_ns) - world.stale_ns;
    if (world.delay_ns(number) >= 0) {
        world.numbers[world.tail % QUEUE_FRAMES] = number;
        world.arrives_ns[world.tail++ % QUEUE_FRAMES] = world.now_ns + world.delay_ns(number);
    }
    return true;
}

static bool read_departure(struct timed_port *port, uint16_t number, int64_t *ns)
{
    (void)port, (void)number;
    *ns = world.left_ns;
    return true;
}

static bool read_arrival(struct timed_port *port, struct probe_arrival *arrival)
{
    size_t at = world.head % QUEUE_FRAMES;
    if (world.head == world.tail || world.arrives_ns[at] > world.now_ns)
        return false;
    *arrival =
        (struct probe_arrival){world.numbers[at], true, clock_at(port, world.arrives_ns[at])};
    world.head++;
    return true;
}

static void run_for_a_second(int64_t lead_in_ns)
{
    sender = receiver =
        (struct timed_port){-1, .send = send_probe, .read_departure = read_departure,
                            .read_arrival = read_arrival, .read_clock_ns = read_clock_ns};
    probes = (struct probes){0};
    assert_true(probes_prepare(&probes, &sender, &receiver, &(struct ptp_route){0}, lead_in_ns));
    for (; world.now_ns < 1200 * MILLISECOND_NS; world.now_ns += 10000)
        probes_poll(&probes, world.now_ns, world.now_ns < SECOND_NS);
}

static void assert_all_near(int64_t latency_ns, int64_t tolerance_ns)
{
    for (int end = 0; end <= 1; end++)
        assert_in_range(histogram_quantile(&probes.latency, end), latency_ns - tolerance_ns,
                        latency_ns + tolerance_ns);
}

static int64_t constant(uint16_t probe)
{
    (void)probe;
    return LATENCY_NS;
}

/* 100 ppm is 100 us in this second, and 100 ns between two probes. */
static void clocks_that_differ_and_drift_give_the_true_latency(void **state)
{
    (void)state;
    world = (typeof(world)){.drift = 100e-6, .delay_ns = constant, .interrupt_every = 17};
    run_for_a_second(SECOND_NS / 2);
    assert_in_range(probes.sent, 400, 500);
    assert_int_equal(probes.timed, probes.sent);
    assert_all_near(LATENCY_NS, 2);
    assert_int_equal(probes.clock_error_ns, READING_NS);
}

static int64_t lossy(uint16_t probe)
{
    return probe % 10 ? LATENCY_NS : -1;
}

static void a_lost_probe_is_counted_and_not_timed(void **state)
{
    (void)state;
    world = (typeof(world)){.drift = -50e-6, .delay_ns = lossy};
    run_for_a_second(0);
    assert_true(probes.sent > 200);
    assert_int_equal(probes.timed, probes.sent - probes.sent / 10);
    assert_all_near(LATENCY_NS, 2);
}

static int64_t bloated(uint16_t probe)
{
    (void)probe;
    return 70 * MILLISECOND_NS;
}

static void a_late_probe_is_never_taken_for_a_later_one(void **state)
{
    (void)state;
    world = (typeof(world)){.drift = 100e-6, .delay_ns = bloated};
    run_for_a_second(0);
    assert_in_range(probes.timed, 10, probes.sent - 1);
    assert_all_near(bloated(0), 2);
}

static void a_register_that_holds_an_old_time_gives_no_latency(void **state)
{
    (void)state;
    world = (typeof(world)){.delay_ns = constant, .stale_ns = 2 * MILLISECOND_NS};
    run_for_a_second(0);
    assert_true(probes.stamped > 500 && !probes.timed);
}

static void probes_over_udp_have_valid_checksums(void **state)
{
    (void)state;
    for (int family = 4; family <= 6; family += 2) {
        struct space space = space_make(family, true);
        struct ptp_route route = {family, .source = space_host(&space, SIDE_IN, HOST_TESTER),
                                  .destination = space_host(&space, SIDE_OUT, HOST_TESTER)};
        uint8_t frame[PTP_FRAME_BYTES_MAX];
        uint16_t number;
        size_t length = ptp_write(&route, 0x1234, frame), addresses = family == 4 ? 26 : 22;
        assert_int_equal(length, family == 4 ? 86 : 106);
        assert_true(family == 6 || checksum_holds(checksum_add(0, frame + ETHER_HDR_LEN, 20)));
        assert_true(checksum_holds(
            checksum_add(htons(IPPROTO_UDP + 52), frame + addresses, length - addresses)));
        assert_int_equal(load_be16(frame + length - 50), 319);
        assert_true(ptp_recognize(frame, length, &number) && number == 0x1234);
        assert_false(ptp_recognize(frame, length - 1, &number));
    }
}

/* The differences are +10, 0, -25, -3, -1 and -1. */
static void jitter_is_that_of_rfc_8219(void **state)
{
    (void)state;
    static const uint32_t runs[][2] = {{100, 1}, {110, 2}, {85, 1}, {82, 1}, {81, 1}, {80, 1}};
    static struct latency latency = {.ns_per_unit = 2};
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        json_auto_t *so_far = jitter_json(&latency);
        assert_int_equal(json_is_null(so_far), i < 2);
        histogram_add(&latency.histogram, runs[i][0], runs[i][1]);
        ipdv_add(&latency.ipdv, runs[i][0], runs[i][1]);
    }
    json_auto_t *jitter = jitter_json(&latency);
    AUTO_FREE char *text = json_dumps(jitter, JSON_COMPACT);
    assert_string_equal(text, "{\"pdv\":60,\"ipdv\":{\"min\":-50,\"p50\":-2,\"max\":20}}");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_that_differ_and_drift_give_the_true_latency),
        cmocka_unit_test(a_lost_probe_is_counted_and_not_timed),
        cmocka_unit_test(a_late_probe_is_never_taken_for_a_later_one),
        cmocka_unit_test(a_register_that_holds_an_old_time_gives_no_latency),
        cmocka_unit_test(probes_over_udp_have_valid_checksums),
        cmocka_unit_test(jitter_is_that_of_rfc_8219),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
