/* measure=load: one trial at the cell's rate. */
#include "instructions.h"
#include "logged.h"
#include "run_trial.h"
#include "verdict.h"

#define LONG_NS (2 * SECOND_NS) /* from which a trial keeps a timeline */

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell), .duration_ns = cell->duration_ns};
    struct trial trial;
    bool is_long = plan.duration_ns >= LONG_NS && cell->lab->capabilities & CAN_KEEP_TIME;
    if (!trial_warm_up(measurement, plan.rate_pps) ||
        !(is_long ? trial_run_logged(measurement, plan, &trial, trial_run_steady)
                  : trial_run_steady(measurement, plan, &trial)))
        return false;
    add_load_metrics(measurement, &trial);
    return true;
}

static const struct table_column columns[] = {
    {"forwarded_pps", .is_headline = true},
    {"offered_pps", .is_headline = true},
    {.path = "processed_pps"},
    {"ns_per_packet", .only_with = "processed_pps"},
    PACKET_COST_COLUMNS,
    {"instructions.p50", .is_headline = true},
    {.path = "latency_ns.p50"},
    {.path = "latency_ns.p99"},
    {.path = "hardware_latency_ns.p50"},
    {.path = "hardware_latency_ns.p99"},
    {.path = "tester_latency_ns.p50"},
    {.path = "fast_path_ratio"},
    {.path = "loss_ratio"},
    {0},
};

static const struct view view = {
    .title = "Forwarding at a set load",
    .columns = columns,
};

const struct measure measure_load = {
    .name = "load",
    .view = &view,
    .sends = true,
    .run = run,
    .count = instructions_of_forwarding,
};
