/* Tools: what they print, what is told of one that failed, and what they leave running. */
#include <poll.h>
#include <unistd.h>

#include "unit.h"

#include "common/clock.h"
#include "common/memory.h"
#include "host/child.h"

static void the_cause_is_the_first_error(void **state)
{
    (void)state;
    char log[] = "  CC a.o\na.c:1: error: unknown type\nmake: *** [a.o] Error 1\n";
    assert_string_equal(log_cause(log), "a.c:1: error: unknown type");
    char apt[] = "W: an old list\nE: Failed to fetch InRelease\nE: Some index files failed\n";
    assert_string_equal(log_cause(apt), "E: Failed to fetch InRelease");
}

static void or_else_the_last_line(void **state)
{
    (void)state;
    char log[] = "one\ntwo\n\n";
    assert_string_equal(log_cause(log), "two");
    assert_string_equal(log_cause(NULL), "it printed nothing");
}

static void a_warning_is_no_part_of_the_output(void **state)
{
    (void)state;
    AUTO_FREE char *printed =
        child_read((const char *[]){"sh", "-c", "echo W >&2; pwd", NULL}, "/");
    assert_string_equal(printed, "/");
}

/* The pipe hangs up only when all that held it have gone. */
static bool run_and_expect_nothing_left(const char *script, int64_t timeout_ns, int *status)
{
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    struct child child = {.argv = (const char *[]){"sh", "-c", script, NULL},
                          .output = ends[1],
                          .errors = ends[1],
                          .timeout_ns = timeout_ns};
    bool ended = child_run(&child, status);
    close(ends[1]);
    assert_int_equal(poll(&(struct pollfd){ends[0], POLLHUP, 0}, 1, 30000), 1);
    close(ends[0]);
    return ended;
}

static void nothing_outlives_the_end_or_the_deadline(void **state)
{
    (void)state;
    int status;
    assert_true(run_and_expect_nothing_left("sleep 60 & exit 3", 60 * SECOND_NS, &status));
    assert_int_equal(status, 3);
    assert_false(run_and_expect_nothing_left("sleep 60; true", 20 * MILLISECOND_NS, &status));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_cause_is_the_first_error),
        cmocka_unit_test(or_else_the_last_line),
        cmocka_unit_test(a_warning_is_no_part_of_the_output),
        cmocka_unit_test(nothing_outlives_the_end_or_the_deadline),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
