/* Which boot arguments count as ignored. The messages are those of Linux 5.10 to 7.2. */
#include <string.h>

#include "common/fail.h"
#include "kernel/flags.h"
#include "unit.h"

static bool was_taken(const char *flags, const char *log, const char *passed_on)
{
    json_auto_t *unclaimed = json_pack("[s, s, s*]", "HOME=/", "TERM=linux", passed_on);
    return flags_check(flags, &(struct boot_evidence){flags, log, unclaimed});
}

static void assert_ignored(bool taken, const char *mention)
{
    assert_false(taken);
    assert_true(failure_is_unsupported());
    assert_non_null(strstr(failure_message(), mention));
}

static void a_quiet_boot_took_everything(void **state)
{
    (void)state;
    assert_true(was_taken("", "", NULL));
    assert_true(was_taken("  mitigations=off dyndbg=\"file a.c +p\" ",
                          "[ 0.0] Command line: mitigations=off invalid\n", NULL));
}

static void a_complaint_names_the_flag_or_its_value(void **state)
{
    (void)state;
    assert_ignored(was_taken("quiet mitigations=auto,no_user_kernel",
                             "<2>[ 0.1] Unsupported mitigations=auto,no_user_kernel, system may "
                             "still be vulnerable\n",
                             NULL),
                   "ignored mitigations=auto,no_user_kernel; it said: Unsupported");
    assert_ignored(was_taken("spec_rstack_overflow=of",
                             "[ 0.1] Speculative Return Stack Overflow: Ignoring unknown SRSO "
                             "option (of).\n",
                             NULL),
                   "spec_rstack_overflow=of");
    assert_ignored(was_taken("mds", "[ 0.1] Malformed early option 'mds'\n", NULL), "mds");
}

static void a_complaint_about_something_else_does_not_count(void **state)
{
    (void)state;
    assert_true(was_taken("pci=nomsi", "[ 0.3] acpi_pci_root: invalid BAR\n", NULL));
}

static void what_reaches_init_was_unknown(void **state)
{
    (void)state;
    assert_ignored(was_taken("frobnicate=1", "", "frobnicate=1"), "no such parameter");
    assert_ignored(was_taken("frobnicate", "", "frobnicate"), "no such parameter");
    assert_ignored(was_taken("odd=\"a b\"", "", "odd=a b"), "odd=\"a b\"");
    assert_true(was_taken("frob=1", "", "frobnicate=1"));
}

static void flags_that_are_read_early_work_all_the_same(void **state)
{
    (void)state;
    assert_true(was_taken("nokaslr", "[ 0.1] Unknown kernel command line parameters \"nokaslr\"\n",
                          "nokaslr"));
}

static void a_flag_must_be_on_the_command_line(void **state)
{
    (void)state;
    assert_ignored(flags_check("nosmt", &(struct boot_evidence){"console=ttyS0", "", NULL}),
                   "nosmt is missing");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_quiet_boot_took_everything),
        cmocka_unit_test(a_complaint_names_the_flag_or_its_value),
        cmocka_unit_test(a_complaint_about_something_else_does_not_count),
        cmocka_unit_test(what_reaches_init_was_unknown),
        cmocka_unit_test(flags_that_are_read_early_work_all_the_same),
        cmocka_unit_test(a_flag_must_be_on_the_command_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
