/* measure=max: the highest forwarding rate. A ladder of short trials finds the load at which the
 * router forwards most, and `duration` is then spent at that load. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "instructions.h"
#include "jitter.h"
#include "ladder.h"
#include "run_trial.h"
#include "slices.h"
#include "verdict.h"

#define SLICE_NS (20 * MILLISECOND_NS)
#define LIGHT_SHARE 0.1
#define LIGHT_NS_MAX (200 * MILLISECOND_NS)
#define COLLAPSE_GAIN 1.05     /* over the highest load, for a lower one to be the peak */
#define PASSED_DIFFERENCE 0.02 /* in the share of processed frames, between sliced and unbroken */
#define RATE_DIFFERENCE 0.03   /* the same where nothing tells how many were processed */

enum { RUNGS_IN_A_DURATION = 10 };

struct climb {
    struct measurement *measurement;
    json_t *trials;
    struct trial top;  /* at the highest load */
    struct trial peak; /* at the load that the result is for; later, the result */
    struct trial sum;  /* of the slices */
};

static void note_trial(struct climb *climb, const struct trial *trial)
{
    json_array_append_new(climb->trials, trial_summary(trial));
}

static struct rung rung_of(const struct trial *trial)
{
    double overflowed = (double)trial_overflow(trial) / fmax(1, (double)trial->counts.sent);
    return (struct rung){trial->offered_pps, trial->offered_pps * (1 - overflowed)};
}

static bool run_top(struct climb *climb, struct trial_plan plan)
{
    if (!trial_run_steady(climb->measurement, plan, &climb->top))
        return false;
    plan.rate_pps = 0; /* where the ceiling is out of reach, the tester's own speed is the top */
    return !trial_is_beyond_tester(&climb->top) ||
           trial_run_steady(climb->measurement, plan, &climb->top);
}

/* The machine's speed may change during the climb, so a lower load must beat the highest both
 * before and after it. */
static bool confirm_collapse(struct climb *climb)
{
    if (climb->peak.forwarded_pps > COLLAPSE_GAIN * climb->top.forwarded_pps &&
        !trial_run_steady(climb->measurement, climb->top.plan, &climb->top))
        return false;
    if (!(climb->peak.forwarded_pps > COLLAPSE_GAIN * climb->top.forwarded_pps))
        climb->peak = climb->top;
    return true;
}

static bool climb_ladder(struct climb *climb, int64_t rung_ns)
{
    struct trial_plan plan = {.rate_pps = cell_rate_pps(climb->measurement->cell),
                              .duration_ns = rung_ns};
    if (!trial_warm_up(climb->measurement, plan.rate_pps) || !run_top(climb, plan))
        return false;
    note_trial(climb, &climb->top);
    climb->peak = climb->top;
    struct rung rungs[LADDER_RUNGS_MAX] = {rung_of(&climb->top)};
    for (unsigned count = 1; (plan.rate_pps = ladder_next(rungs, count)) > 0; count++) {
        /* One that misses its load still shows what got through at the one it reached. */
        struct trial trial;
        if (!trial_run(climb->measurement, plan, &trial))
            return false;
        note_trial(climb, &trial);
        rungs[count] = rung_of(&trial);
        if (trial.counts.received && trial.forwarded_pps > climb->peak.forwarded_pps)
            climb->peak = trial;
    }
    return confirm_collapse(climb);
}

static bool take_a_slice(void *context, const struct slicing *slicing, json_t *values)
{
    struct climb *climb = context;
    struct trial slice;
    struct trial_plan plan = {.rate_pps = climb->peak.plan.rate_pps,
                              .duration_ns = slicing->slice_ns,
                              .lead_in_ns = slicing->lead_in_ns};
    if (!trial_run(climb->measurement, plan, &slice))
        return false;
    AUTO_FREE char *flaw = trial_flaw(&slice);
    if (flaw || trial_was_starved(&slice))
        return true;
    trial_add(&climb->sum, &slice);
    json_object_set_new(values, slice.receives ? "forwarded_pps" : "offered_pps",
                        json_rounded(slice.receives ? slice.forwarded_pps : slice.offered_pps));
    if (climb->top.processed > (double)climb->top.counts.received) /* it drops some on purpose */
        json_object_set_new(values, "processed_pps", json_rounded(slice.processed_pps));
    if (!isnan(slice.busy_ns))
        json_object_set_new(values, "ns_per_packet", trial_ns_per_packet(&slice));
    return true;
}

static bool run_unbroken(struct climb *climb)
{
    struct trial_plan plan = {.rate_pps = climb->peak.plan.rate_pps,
                              .duration_ns = climb->measurement->cell->duration_ns};
    return trial_run_steady(climb->measurement, plan, &climb->peak);
}

/* Whether the router may have a token bucket or a queue, which the pauses between slices reset. */
static bool may_keep_time(const struct climb *climb)
{
    const struct cell *cell = climb->measurement->cell;
    return cell->leaves_state || cell->lab->file || climb->sum.was_shaped;
}

static bool agree(const struct trial *sliced, const struct trial *unbroken)
{
    double difference = sliced->forwarded_pps / sliced->processed_pps -
                        unbroken->forwarded_pps / unbroken->processed_pps;
    if (!isnan(difference))
        return fabs(difference) <= PASSED_DIFFERENCE && !unbroken->was_shaped;
    return fabs(sliced->forwarded_pps - unbroken->forwarded_pps) <=
           RATE_DIFFERENCE * unbroken->forwarded_pps;
}

/* The slices are the result, unless too few were good or an unbroken trial contradicts them. A
 * cell that has passed that test once is not tested again. */
static bool run_sliced(struct climb *climb, unsigned wanted)
{
    struct measurement *measurement = climb->measurement;
    unsigned good;
    if (!slices_take(measurement, take_a_slice, climb, &good))
        return false;
    bool holds = 2 * good >= wanted;
    if (!holds ||
        (may_keep_time(climb) && !json_is_true(json_object_get(measurement->previous, "sliced")))) {
        if (!run_unbroken(climb))
            return false;
        holds &= agree(&climb->sum, &climb->peak);
    }
    if (holds) {
        climb->peak = climb->sum;
    } else {
        json_decref(measurement->slices);
        measurement->slices = NULL;
    }
    return true;
}

static bool measure_peak(struct climb *climb)
{
    const struct measurement *measurement = climb->measurement;
    const struct cell *cell = measurement->cell;
    unsigned slices = slicing_of(measurement).count;
    int64_t rung_ns =
        MAX(cell->duration_ns / RUNGS_IN_A_DURATION, 2 * (SLICE_NS + measurement->lab->slack_ns));
    if (slices == 1 && (!cell->shortcuts || !(cell->lab->capabilities & CAN_RECEIVE) ||
                        2 * rung_ns > cell->duration_ns))
        return climb_ladder(climb, cell->duration_ns);
    if (!climb_ladder(climb, rung_ns))
        return false;
    bool is_metered = measurement->rate_limit.forwarded_pps > 0 || climb->top.was_shaped;
    if (!(slices > 1 && !is_metered ? run_sliced(climb, slices) : run_unbroken(climb)))
        return false;
    note_trial(climb, &climb->peak);
    if (climb->peak.plan.rate_pps == climb->top.plan.rate_pps)
        climb->top = climb->peak;
    return true;
}

static bool run(struct measurement *measurement)
{
    json_auto_t *trials = json_array();
    struct climb climb = {.measurement = measurement, .trials = trials};
    if (!measure_peak(&climb))
        return false;
    int64_t light_ns = measurement->cell->duration_ns / 2;
    struct trial light;
    struct trial_plan plan = {.rate_pps = LIGHT_SHARE * climb.peak.forwarded_pps,
                              .duration_ns =
                                  measurement->slices ? MIN(light_ns, LIGHT_NS_MAX) : light_ns};
    bool has_light = plan.rate_pps * (double)plan.duration_ns >= 1e9;
    if (has_light && !trial_run_steady(measurement, plan, &light))
        return false;
    if (has_light)
        note_trial(&climb, &light);

    AUTO_FREE char *light_flaw = has_light ? trial_flaw(&light) : NULL;
    judge(measurement, &climb.top);
    bool by_dut = dut_was_the_limit(&climb.top, has_light ? &light : NULL);
    measurement_add(measurement, trial_metrics(&climb.peak));
    measurement_add(measurement,
                    json_pack("{s:s, s:o, s:o, s:b, s:O}", "limited_by",
                              limit_name(measurement, by_dut, climb.top.offered_pps),
                              "overload_pps", json_rounded(climb.top.forwarded_pps),
                              "light_latency_ns",
                              has_light && !light_flaw ? trial_latency(&light) : json_null(),
                              "sliced", !!measurement->slices, "trials", trials));
    if (has_light && !light_flaw && light.probes.sent)
        measurement_set(measurement, "light_hardware_latency_ns", trial_hardware_latency(&light));
    return true;
}

static double durations(const struct cell *cell)
{
    enum capability can = cell->lab->capabilities;
    if (!(can & CAN_RECEIVE))
        return 1;
    return (cell->shortcuts ? 1.6 : 1.5) + (can & CAN_CONFIGURE ? cell->shortcuts ? 0.3 : 1.2 : 0);
}

static const struct metric own_metrics[] = {
    {"overload_pps", "under overload", UNIT_PPS, BETTER_HIGHER, .limiter = "limited_by",
     .legend = "forwarded: the peak over all loads. under overload: what is left of it at the "
               "highest load."},
    {"light_latency_ns.p50", "light latency p50", UNIT_NS, BETTER_LOWER,
     .legend = "light latency: at a tenth of the forwarded rate, where no queue stands."},
    {"light_latency_ns.p99", "light latency p99", UNIT_NS, .better = BETTER_LOWER},
    {"light_hardware_latency_ns.p50", "light NIC latency p50", UNIT_NS, BETTER_LOWER,
     .legend = "light NIC latency: the same, of probes that the tester's NICs timed."},
    {0},
};

static const struct table_column columns[] = {
    {"forwarded_pps", .is_headline = true},
    {"offered_pps", .is_headline = true, .replaced_by = "forwarded_pps"},
    {.path = "overload_pps"},
    {.path = "processed_pps"},
    {.path = "ns_per_packet"},
    PACKET_COST_COLUMNS,
    {"instructions.p50", .is_headline = true},
    {.path = "light_latency_ns.p50"},
    {.path = "light_latency_ns.p99"},
    {.path = "light_hardware_latency_ns.p50"},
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
    .takes_turns = true,
    .slice_ns = SLICE_NS,
    .sends = true,
    .default_rate = "max",
    .durations = durations,
    .run = run,
    .count = instructions_of_forwarding,
};
