/* The acceptance run's judgement of labs with faults that no test's lab has. */
#include "unit.h"

#include <math.h>

#include "doctor/judgement.h"
#include "results/store/members.h"

static struct observation seen;

static int start_sound(void **state)
{
    (void)state;
    seen = (struct observation){.dut_received = 1002, .dut_sent = 1001, .link_pps = 1000};
    seen.trial.counts = (struct frame_counts){.sent = 1000, .received = 1000};
    seen.trial.offered_pps = 1000;
    seen.trial.elapsed_ns = 1000000000;
    return 0;
}

static void expect(void (*judge)(const struct check_output *, const struct observation *),
                   const char *status, const char *words)
{
    json_auto_t *findings = json_array();
    judge(&(struct check_output){findings, "lab", "check"}, &seen);
    const json_t *last = json_array_get(findings, json_array_size(findings) - 1);
    if (!member_is(last, "status", status) || !strstr(member_text(last, "finding"), words))
        fail_msg("%s\n", json_dumps(findings, 0));
}

static void counters_must_agree_with_the_frames(void **state)
{
    (void)state;
    expect(judge_counters, "ok", "the DUT's ports counted them");
    seen.dut_received = 700;
    expect(judge_counters, "noise", "counted 700 and 1001");
    seen.dut_received = 2000;
    expect(judge_counters, "noise", "counted 2000");
    seen.dut_received = NAN;
    expect(judge_counters, "ok", "all 1000 frames");
    seen.trial.counts.corrupted = 1;
    expect(judge_counters, "noise", "1 corrupted");
}

static void line_rate_is_a_full_link_with_no_loss(void **state)
{
    (void)state;
    expect(judge_line_rate, "ok", "1000 pps filled");
    seen.link_pps = 1100;
    expect(judge_line_rate, "lacking", "1000 of the 1100");
    seen.trial.stalled_ns = 90000000;
    expect(judge_line_rate, "noise", "off its core for 90 ms");
    seen.link_pps = INFINITY;
    expect(judge_line_rate, "unknown", "unknown speed");
    seen.trial.counts.lost = seen.trial.losses.unexplained = 3;
    expect(judge_line_rate, "noise", "lost 3 frames");
}

static void overload_must_be_counted_and_be_the_duts(void **state)
{
    (void)state;
    seen.trial.counts.lost = seen.trial.losses.counts[CAUSE_DUT_RING_FULL] = 400;
    expect(judge_overload, "ok", "lost 400 frames, and counted 400");
    seen.trial.losses.unexplained = 50;
    expect(judge_overload, "noise", "no counter has 50");
    seen.trial.losses.counts[CAUSE_TESTER_RING_FULL] = 7;
    expect(judge_overload, "noise", "itself lost 7");
}

static void judge_two_cores(const struct check_output *output, const struct observation *observed)
{
    judge_queues(output, observed, 2);
}

static void one_busy_queue_of_the_tester_is_noise(void **state)
{
    (void)state;
    seen.trial.by_tester_queue[0] = 1000;
    expect(judge_two_cores, "noise", "[1000, 0]");
    seen.trial.by_tester_queue[1] = 950;
    expect(judge_two_cores, "ok", "[1000, 950]");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup(counters_must_agree_with_the_frames, start_sound),
        cmocka_unit_test_setup(line_rate_is_a_full_link_with_no_loss, start_sound),
        cmocka_unit_test_setup(overload_must_be_counted_and_be_the_duts, start_sound),
        cmocka_unit_test_setup(one_busy_queue_of_the_tester_is_noise, start_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
