/* measure=max: the highest forwarding rate over a ladder of loads. */
#include <math.h>

#include "common/memory.h"
#include "instructions.h"
#include "ladder.h"
#include "verdict.h"

#define LIGHT_SHARE 0.1

struct climb {
    struct trial trials[LADDER_RUNGS_MAX];
    struct rung rungs[LADDER_RUNGS_MAX];
    unsigned count;
};

static struct rung rung_of(const struct trial *trial)
{
    double overflowed = (double)trial_overflow(trial);
    return (struct rung){trial->offered_pps,
                         trial->offered_pps *
                             (1 - overflowed / fmax(1, (double)trial->counts.sent))};
}

static bool climb_ladder(struct measurement *measurement, struct climb *climb)
{
    const struct cell *cell = measurement->cell;
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell), .duration_ns = cell->duration_ns};
    if (!trial_warm_up(measurement, plan.rate_pps))
        return false;
    do {
        struct trial *trial = &climb->trials[climb->count];
        /* A lower rung that misses its load still shows what got through at the one it reached. */
        if (!(climb->count ? trial_run : trial_run_steady)(measurement, plan, trial))
            return false;
        if (!climb->count && trial_is_beyond_tester(trial)) {
            plan.rate_pps =
                0; /* the ceiling is out of reach, so the tester's own speed is the top */
            if (!trial_run_steady(measurement, plan, trial))
                return false;
        }
        climb->rungs[climb->count++] = rung_of(trial);
        plan.rate_pps = ladder_next(climb->rungs, climb->count);
    } while (plan.rate_pps > 0);
    return true;
}

static bool run(struct measurement *measurement)
{
    struct climb climb = {0};
    if (!climb_ladder(measurement, &climb))
        return false;
    const struct trial *top = &climb.trials[0], *best = top;
    json_auto_t *trials = json_array();
    for (unsigned i = 0; i < climb.count; i++) {
        best =
            climb.trials[i].counts.received && climb.trials[i].forwarded_pps > best->forwarded_pps
                ? &climb.trials[i]
                : best;
        json_array_append_new(trials, trial_summary(&climb.trials[i]));
    }
    struct trial light;
    struct trial_plan plan = {.rate_pps = LIGHT_SHARE * best->forwarded_pps,
                              .duration_ns = measurement->cell->duration_ns / 2};
    bool has_light = plan.rate_pps * (double)plan.duration_ns >= 1e9;
    if (has_light && !trial_run_steady(measurement, plan, &light))
        return false;
    if (has_light)
        json_array_append_new(trials, trial_summary(&light));

    AUTO_FREE char *light_flaw = has_light ? trial_flaw(&light) : NULL;
    judge(measurement, top);
    bool by_dut = dut_was_the_limit(top, has_light ? &light : NULL);
    measurement_add(measurement, trial_metrics(best));
    measurement_add(measurement,
                    json_pack("{s:s, s:o, s:o, s:O}", "limited_by",
                              limit_name(measurement, by_dut, top->offered_pps), "overload_pps",
                              json_rounded(top->forwarded_pps), "light_latency_ns",
                              has_light && !light_flaw ? trial_latency(&light) : json_null(),
                              "trials", trials));
    return true;
}

static double durations(const struct cell *cell)
{
    enum capability can = cell->lab->capabilities;
    return can & CAN_CONFIGURE ? 2.7 : can & CAN_RECEIVE ? 1.5 : 1;
}

static const struct metric own_metrics[] = {
    {"overload_pps", "overloaded", UNIT_PPS, BETTER_HIGHER, .limiter = "limited_by",
     .legend = "overloaded: forwarded at the highest load offered, where a full ring is normal."},
    {"light_latency_ns.p50", "light latency p50", UNIT_NS, BETTER_LOWER,
     .legend = "light latency: at a tenth of the forwarded rate, where no queue stands."},
    {"light_latency_ns.p99", "light latency p99", UNIT_NS, .better = BETTER_LOWER},
    {0},
};

static const struct table_column columns[] = {
    {"forwarded_pps", .is_headline = true},
    {"offered_pps", .is_headline = true, .replaced_by = "forwarded_pps"},
    {.path = "overload_pps"},
    {.path = "ns_per_packet"},
    {"instructions.p50", .is_headline = true},
    {.path = "light_latency_ns.p50"},
    {.path = "light_latency_ns.p99"},
    {"latency_ns.p50", .replaced_by = "light_latency_ns.p50"},
    {"latency_ns.p99", .replaced_by = "light_latency_ns.p50"},
    {.path = "tester_latency_ns.p50"},
    {.path = "fast_path_ratio"},
    /* Which rung of a ladder forwards most is chance, and so is the share that it loses. */
    {"loss_ratio", .replaced_by = "overload_pps"},
    {0},
};

static const struct latency_chart latency_charts[] = {
    {"light_latency_ns", "Latency at a tenth of the peak rate"},
    {"latency_ns", "Latency at the peak rate"},
    {0},
};

static const struct view view = {
    .title = "Highest forwarding rate",
    .metrics = own_metrics,
    .columns = columns,
    .finds_limit = true,
    .trial_chart = TRIALS_LADDER,
    .latency_charts = latency_charts,
};

const struct measure measure_max = {
    .name = "max",
    .view = &view,
    .needs = CAN_KEEP_TIME,
    .sends = true,
    .default_rate = "max",
    .durations = durations,
    .run = run,
    .count = instructions_of_forwarding,
};
