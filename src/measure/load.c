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
    add_load_metrics(measurement, &trial);
    return true;
}

const struct measure measure_load = {
    .name = "load",
    .sends = true,
    .run = run,
    .count = instructions_of_forwarding,
};
