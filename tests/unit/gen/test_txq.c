/* No emulated NIC offers fast free, so the rule that makes it safe is tested here. */
#include "unit.h"

#include "port/txq.h"

static void a_tx_queue_never_sees_a_second_pool(void **state)
{
    (void)state;
    struct txqs txqs = {0};
    const char pools[TXQS_PER_WORKER] = {0};
    for (int round = 0; round < 2; round++) {
        for (unsigned i = 1; i < TXQS_PER_WORKER; i++)
            assert_int_equal(txqs_find(&txqs, &pools[i]), i);
        assert_int_equal(txqs_find(&txqs, &pools[0]), 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_tx_queue_never_sees_a_second_pool)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
