#include "held.h"

#include "common/memory.h"
#include "destinations.h"
#include "logged.h"
#include "run_trial.h"
#include "verdict.h"

#define NOTED_SHARE 0.99

static bool run_beside_flood(struct measurement *measurement, struct trial_plan plan,
                             struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    struct trial_request request = {.stream_count = 2};
    request.streams[0] = stream_of(measurement, &cell->traffic);
    request.streams[1] = stream_of(measurement, &cell->flood);
    stream_set_pace(&request.streams[0], plan.rate_pps, plan.duration_ns);
    plan.rate_pps = traffic_rate_pps(cell, &cell->flood);
    plan.uneven = true;
    stream_set_pace(&request.streams[1], plan.rate_pps, plan.duration_ns);
    trial->plan = plan;
    AUTO(evidence_free) struct evidence evidence = {0};
    if (!trial_perform(measurement, request, trial, &evidence))
        return false;
    const struct part *valid = trial->parts;
    if (trial->receives)
        measurement_add(measurement, json_pack("{s:o, s:o}", "valid_survival",
                                               json_measured((double)valid->counts.received /
                                                             (double)valid->counts.sent),
                                               "valid_latency_ns", part_latency(valid)));
    return true;
}

/* Rule hits are not counted, since that would load the ruleset anew. */
bool measurement_hold(struct measurement *measurement, int64_t limit_ns)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    const struct watcher *watcher = measurement->watcher;
    const struct replay *replay = cell->replay ? cell_replay(cell, cell->table.family) : NULL;
    if (replay)
        measurement_set(measurement, "replay", json_incref(replay->counts));
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell), .duration_ns = limit_ns};
    struct trial trial;
    measurement->watcher = NULL;
    bool is_warm = trial_warm_up(measurement, plan.rate_pps);
    measurement->watcher = watcher;
    if (!is_warm || !trial_run_logged(measurement, plan, &trial,
                                      cell->measure->floods ? run_beside_flood : trial_run))
        return false;
    trial.plan.duration_ns = trial.elapsed_ns; /* which a stall is judged against */
    add_load_metrics(measurement, &trial);
    if (trial.offered_pps < NOTED_SHARE * trial.plan.rate_pps &&
        !measurement->note) /* it had no time to catch up */
        measurement->note = format_text("the tester offered only %.0f of the %.0f pps asked for",
                                        trial.offered_pps, trial.plan.rate_pps);
    return !lab->kind->verify || lab->kind->verify(lab);
}
