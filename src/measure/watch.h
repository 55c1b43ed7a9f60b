/* Follows a trial while it runs: each second's figures go to the progress line and to a watcher. */
#pragma once

#include "evidence.h"

/* One second of a trial. Each is NaN where it was not measured. */
struct second {
    double from_ns, end_ns; /* since the trial's start */
    double offered_pps, forwarded_pps, loss_ratio;
    double p50_ns, p99_ns; /* of the valid stream beside a flood; of two directions, the worse */
    double valid_survival; /* beside a flood */
    int64_t lost;
    /* Only for a watcher that asks the DUT. */
    bool has_causes;
    struct losses losses;
    double dut_busy_ratio;
};

struct watcher {
    void (*see)(void *context, const struct second *second);
    /* Optional. It is asked after each second or signal, and when `input` can be read, whether the
     * trial should go on. */
    bool (*go_on)(void *context);
    void *context;
    int input;     /* a descriptor, or -1 */
    bool asks_dut; /* for its counters each second, which takes a little of its time */
};

/* tester_trial(), for a trial that has its plan. `before` has the counters at its start. */
bool watch_trial(const struct measurement *measurement, const struct trial_request *request,
                 const struct trial_plan *plan, const struct counters *before,
                 struct tester_report *report);
/* Puts a finished trial's figures on the progress line. */
void watch_show(const struct trial *trial);

/* As a row of a timeline. */
json_t *second_json(const struct second *second);
