/* No emulated NIC offers fast free, so the rule that makes it safe is tested here. */
#include "unit.h"

#include "port/txq.h"

static void a_lane_never_sees_a_second_pool(void **state)
{
    (void)state;
    struct lanes lanes = {0};
    const char pools[LANES_PER_WORKER] = {0};
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 1; i < LANES_PER_WORKER; i++)
            assert_int_equal(lanes_find(&lanes, &pools[i]), i);
        assert_int_equal(lanes_find(&lanes, &pools[0]), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_lane_never_sees_a_second_pool)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
