/* The sender's idea of when frames leave, against a simulated NIC. Ticks are nanoseconds. */
#include "unit.h"

#include <math.h>

#include "common/random.h"
#include "port/wire.h"

enum { RING = 1024, TURN_NS = 300 };

struct outcome {
    double link_share, worst_error_ns;
};

/* The sender fills the link for a second, and loses its core for `stall_ns` every 4 ms or so. */
static struct outcome fill(double frame_bytes, double ppm, double stall_ns)
{
    struct wire wire;
    wire_reset(&wire, 10e9, RING, 1e9);
    const double frame_ns = (frame_bytes + 20) * 0.8, true_frame_ns = frame_ns / (1 + ppm / 1e6);
    double nic_free_at = 0, frames = 0, worst_ns = 0;
    uint64_t seed = 1;
    for (double now = 1; now < 1e9;) { // NOLINT(cert-flp30-c)
        double count = (double)wire_room(&wire, now, frame_ns, true);
        if (count > 0) {
            double leaves = fmax(now, nic_free_at);
            assert_true((leaves - now) / true_frame_ns + count <= RING);
            worst_ns = fmax(worst_ns, fabs(leaves - wire_next(&wire, now)));
            wire_occupy(&wire, now, count * frame_ns);
            nic_free_at = leaves + count * true_frame_ns;
            frames += count;
        }
        now += random_below(&seed, 4000000 / TURN_NS) ? TURN_NS : TURN_NS + stall_ns;
    }
    return (struct outcome){frames * frame_ns / nic_free_at, worst_ns};
}

static void stamps_hold_to_a_microsecond_with_a_clock_that_is_100_ppm_off(void **state)
{
    (void)state;
    for (int ppm = -100; ppm <= 100; ppm += 100)
        for (int large = 0; large < 2; large++) {
            struct outcome outcome = fill(large ? 1518 : 64, ppm, 0);
            assert_true(outcome.worst_error_ns < 1200);
            assert_true(outcome.link_share > 0.9998 && outcome.link_share <= 1);
        }
}

static void the_ring_rides_out_interrupts(void **state)
{
    (void)state;
    assert_true(fill(64, 0, 30e3).link_share > 0.9995); /* they take 0.75% of the time */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stamps_hold_to_a_microsecond_with_a_clock_that_is_100_ppm_off),
        cmocka_unit_test(the_ring_rides_out_interrupts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
