/* What is told of a program that failed. */
#include "unit.h"

#include "host/child.h"

static void the_cause_is_the_first_error(void **state)
{
    (void)state;
    char log[] = "  CC a.o\na.c:1: error: unknown type\nmake: *** [a.o] Error 1\n";
    assert_string_equal(log_cause(log), "a.c:1: error: unknown type");
}

static void or_else_the_last_line(void **state)
{
    (void)state;
    char log[] = "one\ntwo\n\n";
    assert_string_equal(log_cause(log), "two");
    assert_string_equal(log_cause(NULL), "it printed nothing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_is_the_first_error),
        cmocka_unit_test(or_else_the_last_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
