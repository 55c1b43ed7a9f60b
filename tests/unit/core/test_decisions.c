/* The ladder of loads, the order of records, and statistics from a coarse clock. */
#include "unit.h"

#include <math.h>

#include "common/memory.h"
#include "common/random.h"
#include "measure/ladder.h"
#include "measure/timings.h"

/* Past its capacity of 1, the router forwards load^-collapse. */
static unsigned climb(double top, double collapse, double *best)
{
    struct rung rungs[LADDER_RUNGS_MAX];
    unsigned count = 0;
    *best = 0;
    double load = top;
    while (load > 0) {
        rungs[count] = (struct rung){load, load <= 1 ? load : pow(load, -collapse)};
        *best = fmax(*best, rungs[count++].handled_pps);
        load = ladder_next(rungs, count);
    }
    return count;
}

static void the_ladder_finds_the_peak_of_a_collapsing_router(void **state)
{
    (void)state;
    uint64_t seed = 1;
    double best;
    for (int i = 0; i < 500; i++) {
        climb(1.1 + 19 * random_fraction(&seed), 2 * random_fraction(&seed), &best);
        assert_true(best > 0.93);
    }
    assert_int_equal(climb(0.9, 0, &best), 1);
    assert_int_equal(climb(10, 0, &best), 2);
}

/* Durations uniform over 40 ns around `middle_ns`, read from a clock that moves in steps. */
static struct timings read_by_clock(double middle_ns, double step_ns)
{
    unsigned counts[400] = {0};
    uint64_t seed = 1;
    for (int i = 0; i < 200000; i++) {
        double start = 1e4 * random_fraction(&seed);
        double end = start + middle_ns + 40 * (random_fraction(&seed) - 0.5);
        counts[lround(floor(floor(end / step_ns) * step_ns) -
                      floor(floor(start / step_ns) * step_ns))]++;
    }
    json_auto_t *pairs = json_array();
    for (int ns = 0; ns < 400; ns++)
        if (counts[ns])
            json_array_append_new(pairs, json_pack("[i, i]", ns, counts[ns]));
    return timings_read(pairs);
}

static void the_median_is_finer_than_the_clock(void **state)
{
    (void)state;
    static const double steps_ns[] = {0.3, 10, 10.02};
    for (size_t i = 0; i < COUNT_OF(steps_ns); i++)
        for (int middle_ns = 100; middle_ns < 110; middle_ns++) {
            AUTO(timings_free) struct timings timings = read_by_clock(middle_ns, steps_ns[i]);
            timings.step_ns = timings_step(&timings);
            assert_true(fabs(timings.step_ns - fmax(1, steps_ns[i])) < 0.5);
            assert_true(fabs(timings_quantile(&timings, 0.5) - middle_ns) < 0.5);
            assert_true(fabs(timings_mad(&timings) - 10) < 1);
        }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_ladder_finds_the_peak_of_a_collapsing_router),
        cmocka_unit_test(the_median_is_finer_than_the_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
