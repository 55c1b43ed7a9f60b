/* What a record keeps of a guest's console. */
#include "lab/console.h"

#include "common/memory.h"
#include "unit.h"

static void the_tail_leaves_out_blank_lines(void **state)
{
    (void)state;
    AUTO_FREE char *two = console_tail("a\r\nb\r\n\r\nc", 2, "|");
    AUTO_FREE char *all = console_tail("\na\nb\n", 9, "|");
    assert_string_equal(two, "b|c");
    assert_string_equal(all, "a|b");
}

static void the_cause_of_a_panic_comes_before_its_trace(void **state)
{
    (void)state;
    AUTO_FREE char *summary = console_summary("boot\r\n[1] BUG: kernel NULL pointer\r\n"
                                              "[2] Kernel panic - Fatal\r\nx\r\ny\r\nz");
    assert_string_equal(summary, "BUG: kernel NULL pointer; its console ends: x | y | z");
}

static void a_hang_has_only_last_lines(void **state)
{
    (void)state;
    AUTO_FREE char *waiting = console_summary("Waiting for root device");
    AUTO_FREE char *silent = console_summary("");
    assert_string_equal(waiting, "its console ends: Waiting for root device");
    assert_string_equal(silent, "its console is empty");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_tail_leaves_out_blank_lines),
        cmocka_unit_test(the_cause_of_a_panic_comes_before_its_trace),
        cmocka_unit_test(a_hang_has_only_last_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
