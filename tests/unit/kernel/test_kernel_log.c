/* Which of a kernel's complaints are new. */
#include "unit.h"

#include "common/kernel_log.h"
#include "common/memory.h"

#define BOOT "<6>[    0.10] NET: Registered protocol family 2\n<4>[    0.20] WARNING: at boot\n"
#define OVERFLOW "<4>dst cache overflow\n"

static void expect(const char *earlier, const char *log, const char *wanted)
{
    json_auto_t *complaints = kernel_log_complaints(earlier, log);
    AUTO_FREE char *text = json_dumps(complaints, JSON_COMPACT);
    assert_string_equal(text, wanted);
}

static void only_new_complaints_count_and_each_once(void **state)
{
    (void)state;
    expect(BOOT, BOOT, "[]");
    expect(BOOT, BOOT "<6>[ 1.0] link up\n<4>[ 2.0] dst cache overflow\n" OVERFLOW,
           "[\"dst cache overflow\"]");
    expect("", "", "[]");
}

static void a_log_without_times_may_repeat_itself(void **state)
{
    (void)state;
    expect(BOOT OVERFLOW, BOOT OVERFLOW, "[]");
    expect(BOOT OVERFLOW, BOOT OVERFLOW OVERFLOW, "[\"dst cache overflow\"]");
}

static void the_oldest_text_may_be_gone(void **state)
{
    (void)state;
    expect(BOOT, "0.20] WARNING: at boot\n" OVERFLOW, "[\"dst cache overflow\"]");
    expect(BOOT, OVERFLOW, "[\"dst cache overflow\"]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_new_complaints_count_and_each_once),
        cmocka_unit_test(a_log_without_times_may_repeat_itself),
        cmocka_unit_test(the_oldest_text_may_be_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
