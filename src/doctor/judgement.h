/* Judges the trials of an acceptance run. These are pure functions. */
#pragma once

#include "findings.h"
#include "measure/trial.h"

struct observation {
    struct trial trial;
    const json_t *metrics;
    double dut_received, dut_sent; /* by its ports' own counts; NaN without an agent there */
    double link_pps;               /* infinite where the link has no speed */
};

/* Of a light load. */
void judge_counters(const struct check_output *output, const struct observation *seen);
void judge_queues(const struct check_output *output, const struct observation *seen,
                  size_t tester_cores);
void judge_timestamps(const struct check_output *output, const struct observation *seen);

/* Of all that the tester can send: over a loop, and through a DUT. */
void judge_line_rate(const struct check_output *output, const struct observation *seen);
void judge_overload(const struct check_output *output, const struct observation *seen);
