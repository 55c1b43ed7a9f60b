/* measure=churn: one trial while the DUT withdraws routes and adds them again. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/random.h"
#include "lab/devices.h"
#include "run_trial.h"
#include "verdict.h"

#define KEPT_UP_SHARE 0.95
enum { CHANGED_PREFIXES_MAX = 100000 };

static bool start_changes(struct lab *lab, const struct cell *cell)
{
    size_t count = MIN(lab->table.count, CHANGED_PREFIXES_MAX);
    AUTO_FREE struct prefix *prefixes = allocate(count, sizeof *prefixes);
    uint64_t state = cell->table.seed;
    for (size_t i = 0; i < count; i++)
        prefixes[i] = lab->table.prefixes[random_below(&state, lab->table.count)];
    json_t *members = devices_next_hop(lab);
    json_add_count(members, "cpu", lab->dut_cpu);
    json_add_count(members, "rate_per_s", (int64_t)cell->churn_rate);
    json_auto_t *result = agent_request(
        &lab->dut,
        (struct request){"churn", members, .attachment = {prefixes, count * sizeof *prefixes}});
    return result;
}

static bool run(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {
        .rate_pps = cell_rate_pps(cell), .duration_ns = cell->duration_ns, .uneven = true};
    struct trial trial;
    if (!trial_warm_up(measurement, plan.rate_pps) || !start_changes(lab, cell))
        return false;
    bool done = trial_run_steady(measurement, plan, &trial);
    json_auto_t *result = agent_ask(&lab->dut, "churn_end", NULL);
    if (!done || !result)
        return false;
    add_load_metrics(measurement, &trial);
    double changes_per_s =
        json_get_number(result, "changes") / json_get_number(result, "elapsed_ns") * 1e9;
    changes_per_s = fmin(changes_per_s, (double)cell->churn_rate); /* the first comes at once */
    measurement_set(measurement, "route_changes_per_s",
                    json_measured(round(changes_per_s * 10) / 10));
    if (changes_per_s < KEPT_UP_SHARE * (double)cell->churn_rate && !measurement->note)
        measurement->note =
            format_text("the DUT managed only %.0f of the %ju route changes a second",
                        changes_per_s, (uintmax_t)cell->churn_rate);
    return true;
}

static const struct metric own_metrics[] = {
    {"route_changes_per_s", "changes/s", UNIT_PLAIN, BETTER_HIGHER,
     .noun = "the rate of route changes", .is_charted = true},
    {0},
};

static const struct table_column columns[] = {
    {"forwarded_pps", .is_headline = true},
    {.path = "offered_pps"},
    {.path = "route_changes_per_s"},
    {.path = "latency_ns.p50"},
    {.path = "latency_ns.p99"},
    {.path = "tester_latency_ns.p50"},
    {.path = "fast_path_ratio"},
    {.path = "loss_ratio"},
    {0},
};

static const struct view view = {
    .title = "While routes change",
    .metrics = own_metrics,
    .columns = columns,
};

const struct measure measure_churn = {
    .name = "churn",
    .view = &view,
    .keys = (const char *const[]){"churn_rate", NULL},
    .implied_by = "churn_rate",
    .needs = CAN_CONFIGURE,
    .sends = true,
    .changes_dut = true,
    .run = run,
};
