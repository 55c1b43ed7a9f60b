/* Runs one trial, with the DUT's counters read around it. */
#pragma once

#include "evidence.h"

/* Loads the destinations, and sends the cell's warm-up at `rate_pps`. */
bool trial_warm_up(struct measurement *measurement, double rate_pps);

/* Runs any streams, into a trial that has its plan. The caller frees `evidence`, even on failure.
 */
bool trial_perform(struct measurement *measurement, struct trial_request request,
                   struct trial *trial, struct evidence *evidence);

/* The slots that tell what a DUT sustained in a trial of that length. */
struct timeline_request trial_timeline(int64_t length_ns);

/* Runs the cell's traffic. */
bool trial_run(struct measurement *measurement, struct trial_plan plan, struct trial *trial);
/* Runs it again, a few times at most, while a passing disturbance spoils it. */
bool trial_run_steady(struct measurement *measurement, struct trial_plan plan, struct trial *trial);

/* The silence around a trial. With none after it, the tester listens until every frame is back or a
 * counter has it. */
struct waits {
    int64_t before_ns, after_ns;
};
struct waits trial_waits(const struct cell *cell, int64_t duration_ns);

/* How many times its duration a trial takes with those. */
static inline double trial_slowdown(const struct cell *cell)
{
    struct waits waits = trial_waits(cell, cell->duration_ns);
    return 1 + (double)(waits.before_ns + waits.after_ns) / (double)cell->duration_ns;
}
