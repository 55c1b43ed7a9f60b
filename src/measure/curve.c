/* measure=curve: RFC 2544's frame loss rate, from the highest load down in steps of 10%. */
#include "search/curve.h"
#include "common/memory.h"
#include "run_trial.h"
#include "slices.h"
#include "verdict.h"

static bool descend(struct measurement *measurement, const struct trial *top, json_t *trials)
{
    json_t *losses = json_object(); /* by the percentage of the highest load */
    measurement_set(measurement, "loss_at", losses);
    struct curve curve = {.max_pps =
                              top->plan.rate_pps > 0 ? top->plan.rate_pps : top->offered_pps};
    for (struct trial trial = *top;;) {
        AUTO_FREE char *flaw = trial_flaw(&trial);
        AUTO_FREE char *percentage = format_text("%u", 100 - 10 * curve.trials);
        json_object_set_new(losses, percentage,
                            flaw ? json_null() : json_measured(trial.loss_ratio));
        curve_report(&curve, flaw                   ? CURVE_TESTER_SHORT
                             : trial.loss_ratio > 0 ? CURVE_LOST
                                                    : CURVE_LOSSLESS);
        json_t *summary = trial_summary(&trial);
        json_object_update_new(summary, json_pack("{s:s?}", "discarded", flaw));
        json_array_append_new(trials, summary);
        struct trial_plan plan = {.rate_pps = curve_next_pps(&curve),
                                  .duration_ns = top->plan.duration_ns};
        if (plan.rate_pps == 0)
            return true;
        if (!trial_await_turn(measurement, plan.rate_pps) ||
            !trial_run_steady(measurement, plan, &trial))
            return false;
    }
}

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell), .duration_ns = cell->duration_ns};
    struct trial top;
    json_auto_t *trials = json_array();
    if (!trial_warm_up(measurement, plan.rate_pps) || !trial_run_steady(measurement, plan, &top) ||
        !descend(measurement, &top, trials))
        return false;
    judge(measurement, &top);
    measurement_add(measurement, trial_metrics(&top));
    measurement_add(measurement, json_pack("{s:s, s:O}", "limited_by",
                                           limit_name(measurement, dut_was_the_limit(&top, NULL),
                                                      top.offered_pps),
                                           "trials", trials));
    return true;
}

static double durations(const struct cell *cell)
{
    return 8 * trial_slowdown(cell);
}

static const struct metric own_metrics[] = {
    {"loss_at.100", "loss at 100%", UNIT_RATIO, BETTER_LOWER,
     .legend = "loss at N%: at that share of the highest load."},
    {"loss_at.90", "loss at 90%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.80", "loss at 80%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.70", "loss at 70%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.60", "loss at 60%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.50", "loss at 50%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.40", "loss at 40%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.30", "loss at 30%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.20", "loss at 20%", UNIT_RATIO, .better = BETTER_LOWER},
    {"loss_at.10", "loss at 10%", UNIT_RATIO, .better = BETTER_LOWER},
    {0},
};

static const struct table_column columns[] = {
    {"forwarded_pps", .is_headline = true},
    {.path = "offered_pps"},
    {.path = "fast_path_ratio"},
    {.path = "loss_at.100"},
    {.path = "loss_at.90"},
    {.path = "loss_at.80"},
    {.path = "loss_at.70"},
    {.path = "loss_at.60"},
    {.path = "loss_at.50"},
    {.path = "loss_at.40"},
    {.path = "loss_at.30"},
    {.path = "loss_at.20"},
    {.path = "loss_at.10"},
    {0},
};

static const struct latency_chart latency_charts[] = {
    {"latency_ns", "Latency at the highest load"},
    {0},
};

static const struct view view = {
    .title = "Frame loss curve",
    .metrics = own_metrics,
    .columns = columns,
    .has_loss_chart = true,
    .latency_charts = latency_charts,
};

const struct measure measure_curve = {
    .name = "curve",
    .view = &view,
    .needs = CAN_RECEIVE,
    .takes_turns = true,
    .sends = true,
    .default_rate = "max",
    .durations = durations,
    .run = run,
};
