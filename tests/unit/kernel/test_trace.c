/* From QEMU's trace to the runs of each instruction. */
#include "unit.h"

#include "common/fail.h"
#include "common/memory.h"
#include "common/trace_format.h"
#include "model/trace.h"

#define PAIR(first, second) ((uint64_t)(second) << 32 | (first))

/* Blocks 0 to 3: the harness's own, a loop, another way of the same length, and an interrupt. */
/* clang-format off */
static const uint64_t words[] = {
    PAIR(TRACE_BLOCK, 1), 0x10,
    PAIR(TRACE_BLOCK, 2), 0x20, 0x21,
    PAIR(TRACE_WORK, 2), PAIR(0, 1), PAIR(1, 3),
    PAIR(TRACE_BLOCK, 1), 0x30,
    PAIR(TRACE_WORK, 3), PAIR(0, 1), PAIR(1, 2), PAIR(2, 2),
    PAIR(TRACE_WORK, 2), PAIR(0, 1), PAIR(1, 9),
    PAIR(TRACE_BLOCK, 1), 0x40,
    PAIR(TRACE_WORK, 3), PAIR(0, 1), PAIR(1, 3), PAIR(3, 500),
    PAIR(TRACE_HARNESS, 2), PAIR(0, 1), PAIR(3, 500),
    PAIR(TRACE_HARNESS, 1), PAIR(0, 1),
    PAIR(TRACE_HARNESS, 1), PAIR(0, 1),
};
/* clang-format on */

static void operations_of_the_length_are_averaged_less_the_harness(void **state)
{
    (void)state;
    AUTO(trace_profile_free) struct trace_profile profile;
    assert_true(trace_read(&(struct attachment){(void *)words, sizeof words}, 6, &profile));
    assert_int_equal(profile.count, 3);
    assert_memory_equal(profile.addresses, ((uint64_t[]){0x20, 0x21, 0x30}), 3 * sizeof(uint64_t));
    assert_true(profile.runs[0] == 2.5 && profile.runs[1] == 2.5 && profile.runs[2] == 1);
}

static void expect_refusal(const uint64_t *start, size_t count, bool is_unsupported)
{
    AUTO(trace_profile_free) struct trace_profile profile;
    assert_false(
        trace_read(&(struct attachment){(void *)start, count * sizeof *start}, 6, &profile));
    assert_int_equal(failure_is_unsupported(), is_unsupported);
}

static void an_empty_or_damaged_trace_gives_no_profile(void **state)
{
    (void)state;
    expect_refusal(words, 0, true);
    expect_refusal(words, 8, true);                        /* no harness */
    expect_refusal(words, COUNT_OF(words) - 1, false);     /* cut off */
    expect_refusal(words + 5, COUNT_OF(words) - 5, false); /* without its first blocks */
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operations_of_the_length_are_averaged_less_the_harness),
        cmocka_unit_test(an_empty_or_damaged_trace_gives_no_profile),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
