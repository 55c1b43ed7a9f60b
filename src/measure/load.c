/* measure=load: one trial at the cell's rate. */
#include "instructions.h"
#include "verdict.h"

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell), .duration_ns = cell->duration_ns};
    struct trial trial;
    if (!trial_warm_up(measurement, plan.rate_pps) || !trial_run_steady(measurement, plan, &trial))
        return false;
    judge(measurement, &trial);
    measurement_add(measurement, trial_metrics(&trial));
    const char *limit = dut_was_the_limit(&trial, NULL) ? "dut" : "tester";
    measurement_add(measurement,
                    json_pack("{s:s?}", "limited_by", plan.rate_pps > 0 ? NULL : limit));
    return true;
}

static double durations(const struct cell *cell)
{
    (void)cell;
    return 1;
}

const struct measure measure_load = {
    .name = "load",
    .sends = true,
    .durations = durations,
    .run = run,
    .count = instructions_of_forwarding,
};
