/* measure=throughput: the NDR and the PDR from one RFC 9971 search, then latency below the PDR. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "jitter.h"
#include "rate_limit.h"
#include "run_trial.h"
#include "search/search.h"
#include "slices.h"
#include "verdict.h"

#define FULL_SPEED_NS_MAX (250 * MILLISECOND_NS)

static double cell_frame_bytes(const struct cell *cell)
{
    return shape_mean_bytes(&cell->traffic.shape, cell->table.family);
}

static struct search_options options_of(const struct cell *cell)
{
    double max_pps = cell_rate_pps(cell);
    return (struct search_options){
        .goal = {cell->loss_goal, cell->duration_ns, cell->duration_sum_ns, cell->exceed_ratio,
                 cell->width},
        .min_pps = rate_pps(cell->min_rate, cell_frame_bytes(cell)),
        .max_pps = max_pps > 0 ? max_pps : INFINITY,
        .shortcuts = cell->shortcuts,
    };
}

static bool check(const struct cell *cell)
{
    struct search_options options = options_of(cell);
    options.offered_pps = options.min_pps; /* any will do */
    struct search *search = search_new(&options);
    if (search)
        search_free(search);
    return search || fail_context("measure=throughput");
}

/* A search chooses loads, which include the frames that have no route on purpose. Its results leave
 * them out, as every forwarding rate does. */
static double routed_share(const struct trial *top)
{
    return (double)top->counts.sent / fmax(1, (double)(top->counts.sent + top->counts.unrouted));
}

static double hint(const struct measurement *measurement, const struct trial *top, const char *name)
{
    double pps = json_get_number(measurement->previous, name) / routed_share(top);
    return isfinite(pps) ? pps : 0;
}

static bool run_one(struct measurement *measurement, struct search *search,
                    const struct search_trial *asked, json_t *trials)
{
    struct trial trial;
    if (!trial_await_turn(measurement, asked->load_pps) ||
        !trial_run(measurement,
                   (struct trial_plan){.rate_pps = asked->load_pps,
                                       .duration_ns = asked->duration_ns,
                                       .limits_loss = true,
                                       .loss_limit = asked->loss_allowance},
                   &trial))
        return false;
    AUTO_FREE char *flaw = trial_flaw(&trial);
    search_report(search, (struct search_outcome){
                              .sent = (uint64_t)trial.counts.sent,
                              .lost = (uint64_t)llround(counts_unforwarded(&trial.counts)),
                              .elapsed_ns = trial.elapsed_ns,
                              .ended_early = trial.cut_short,
                              .tester_short = flaw,
                              .offered_pps = trial.offered_pps,
                          });
    json_t *summary = trial_summary(&trial);
    json_object_update_new(summary, json_pack("{s:s, s:b, s:b, s:s?}", "goal",
                                              asked->goal == SEARCH_NDR ? "ndr" : "pdr", "scouting",
                                              asked->scouting, "ended_early", trial.cut_short,
                                              "discarded", flaw));
    json_array_append_new(trials, summary);
    return true;
}

static bool run_search(struct measurement *measurement, const struct trial *top, json_t *trials,
                       struct search_result *result)
{
    struct search_options options = options_of(measurement->cell);
    options.max_pps = fmin(options.max_pps, measurement_link_pps(measurement));
    bool held_its_pace = top->plan.rate_pps > 0 && !(top->shortfall.asked_pps > 0);
    options.offered_pps = held_its_pace ? top->plan.rate_pps : top->offered_pps;
    options.forwarded_pps = fmax(0, top->offered_pps * (1 - top->loss_ratio));
    options.hint_pps[SEARCH_NDR] = hint(measurement, top, "ndr_pps");
    options.hint_pps[SEARCH_PDR] = hint(measurement, top, "pdr_pps");
    struct search *search = search_new(&options);
    if (!search)
        return false;
    bool running = true;
    for (struct search_trial asked; running && search_next(search, &asked);)
        running = run_one(measurement, search, &asked, trials);
    *result = search_result(search);
    search_free(search);
    return running;
}

static void set_directions(struct measurement *measurement, const struct trial *trial)
{
    if (trial->parts_kind == PARTS_DIRECTIONS && trial->part_count == 2)
        measurement_set(
            measurement, "latency_by_direction",
            json_pack("[oo]", part_latency(&trial->parts[0]), part_latency(&trial->parts[1])));
}

/* RFC 2544 also wants it at the throughput itself, over twice a trial's length. */
static bool take_latencies(struct measurement *measurement, double pdr_pps)
{
    static const int percentages[] = {10, 50, 90, 100};
    const struct cell *cell = measurement->cell;
    json_auto_t *latencies = isnan(pdr_pps) ? json_null() : json_object();
    json_auto_t *losses = json_deep_copy(latencies), *by_nics = json_deep_copy(latencies);
    for (size_t i = 0; !isnan(pdr_pps) && i < COUNT_OF(percentages) - !!cell->shortcuts; i++) {
        struct trial trial;
        struct trial_plan plan = {.rate_pps = pdr_pps * percentages[i] / 100,
                                  .duration_ns = cell->duration_ns * (cell->shortcuts ? 1 : 2)};
        if (!trial_await_turn(measurement, plan.rate_pps) ||
            !trial_run_steady(measurement, plan, &trial))
            return false;
        AUTO_FREE char *name = format_text("%d", percentages[i]);
        AUTO_FREE char *flaw = trial_flaw(&trial);
        json_object_set_new(latencies, name, flaw ? json_null() : trial_latency(&trial));
        json_object_set_new(by_nics, name, flaw ? json_null() : trial_hardware_latency(&trial));
        json_object_set_new(losses, name, json_measured(flaw ? NAN : trial.loss_ratio));
        if (!flaw && percentages[i] == 100)
            set_directions(measurement, &trial);
    }
    measurement_set(measurement, "latency_at", json_incref(latencies));
    if (cell->hardware_timestamps)
        measurement_set(measurement, "hardware_latency_at", json_incref(by_nics));
    measurement_set(measurement, "latency_loss_at", json_incref(losses));
    return true;
}

static const char *limit_of(const struct measurement *measurement,
                            const struct search_bounds *bounds)
{
    return limit_name(measurement, bounds->limited_by == SEARCH_LIMIT_DUT, bounds->lower_pps);
}

static json_t *result_metrics(const struct measurement *measurement,
                              const struct search_result *result, const struct trial *top)
{
    const struct search_bounds *ndr = &result->goals[SEARCH_NDR], *pdr = &result->goals[SEARCH_PDR];
    double share = routed_share(top);
    json_t *shortcuts = json_array();
    for (enum search_shortcut shortcut = 0; shortcut < SHORTCUT_COUNT; shortcut++)
        if (result->used[shortcut])
            json_array_append_new(shortcuts, json_string(search_shortcut_name(shortcut)));
    return json_pack("{s:o, s:o, s:s, s:o, s:o, s:o, s:s, s:f, s:o}", "ndr_pps",
                     json_rounded(share * ndr->lower_pps), "ndr_upper_pps",
                     json_rounded(share * ndr->upper_pps), "ndr_limited_by",
                     limit_of(measurement, ndr), "pdr_pps", json_rounded(share * pdr->lower_pps),
                     "pdr_upper_pps", json_rounded(share * pdr->upper_pps), "pdr_conditional_pps",
                     json_rounded(share * pdr->conditional_pps), "limited_by",
                     limit_of(measurement, pdr), "trial_seconds",
                     result->trial_seconds + (double)top->elapsed_ns / 1e9, "shortcuts", shortcuts);
}

static void judge_search(struct measurement *measurement, const struct search_result *result)
{
    const struct search_bounds *ndr = &result->goals[SEARCH_NDR], *pdr = &result->goals[SEARCH_PDR];
    if (ndr->limited_by == SEARCH_LIMIT_TRIALS || pdr->limited_by == SEARCH_LIMIT_TRIALS)
        measurement_spoil(measurement, "the tester was disturbed too often for the search to end");
    else if (isnan(pdr->lower_pps) && pdr->limited_by != SEARCH_LIMIT_DUT)
        measurement_spoil(measurement, "the tester could not hold even min_rate");
    else if (isnan(ndr->lower_pps) && !measurement->note)
        measurement->note = format_text("the DUT loses frames even at min_rate, so it has no %s",
                                        isnan(pdr->lower_pps) ? "NDR or PDR" : "NDR");
}

/* A trial just above a policer's rate may not empty its bucket, and would pass. A light trial tells
 * a policer from a filter, and the search's trials are then held to the policer's rate. */
static bool find_policer(struct measurement *measurement, const struct trial *top, json_t *trials)
{
    if (measurement->rate_limit.forwarded_pps > 0 || !dut_may_be_policing(top))
        return true;
    struct trial light;
    struct trial_plan plan = {.rate_pps = top->offered_pps * (1 - top->loss_ratio) / 2,
                              .duration_ns = top->plan.duration_ns};
    if (!trial_run(measurement, plan, &light))
        return false;
    json_array_append_new(trials, trial_summary(&light));
    if (dut_is_policing(top, &light))
        measurement->rate_limit = rate_limit_of(top);
    return true;
}

static bool run(struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    /* It shows how fast the tester is, or that it can do the highest load that the cell allows. */
    struct trial_plan plan = {.rate_pps = cell_rate_pps(cell),
                              .duration_ns = MIN(cell->duration_ns, FULL_SPEED_NS_MAX)};
    struct trial top;
    struct search_result result;
    if (!trial_warm_up(measurement, plan.rate_pps) || !trial_run_steady(measurement, plan, &top))
        return false;
    json_auto_t *trials = json_pack("[o]", trial_summary(&top));
    if (!find_policer(measurement, &top, trials) || !run_search(measurement, &top, trials, &result))
        return false;
    if (!top.counts.received)
        judge(measurement, &top);
    measurement_set(measurement, "fast_path_ratio", json_measured(top.fast_path_ratio));
    measurement_set(measurement, "frame_bytes", json_measured(cell_frame_bytes(cell)));
    measurement_add(measurement, trial_processed(&top));
    judge_search(measurement, &result);
    measurement_add(measurement, result_metrics(measurement, &result, &top));
    bool taken = take_latencies(measurement, result.goals[SEARCH_PDR].lower_pps);
    measurement_set(measurement, "trials", json_incref(trials));
    return taken;
}

static double durations(const struct cell *cell)
{
    double trials_at_a_load = (double)cell->duration_sum_ns / (double)cell->duration_ns;
    return cell->shortcuts ? 2 * trials_at_a_load + 4
                           : (2.5 * trials_at_a_load + 22) * trial_slowdown(cell);
}

static const struct metric own_metrics[] = {
    {"ndr_pps", "NDR", UNIT_PPS, BETTER_HIGHER, .noun = "the no-drop rate (NDR)",
     .limiter = "ndr_limited_by", .upper = "ndr_upper_pps", .is_charted = true,
     .legend = "NDR: the highest load with no loss, RFC 2544's throughput. PDR: the highest within "
               "loss_goal."},
    {"pdr_pps", "PDR", UNIT_PPS, BETTER_HIGHER, .noun = "the partial-drop rate (PDR)",
     .limiter = "limited_by", .upper = "pdr_upper_pps"},
    {"latency_at.10.p50", "latency at 10%", UNIT_NS, BETTER_LOWER,
     .legend = "latency at N%: the p50 at that share of the PDR."},
    {"latency_at.50.p50", "latency at 50%", UNIT_NS, .better = BETTER_LOWER},
    {"hardware_latency_at.50.p50", "NIC latency at 50%", UNIT_NS, BETTER_LOWER,
     .legend = "NIC latency: of probes inside the load, timed by the tester's NICs."},
    {"latency_at.90.p50", "latency at 90%", UNIT_NS, .better = BETTER_LOWER},
    {"latency_at.100.p50", "latency at 100%", UNIT_NS, .better = BETTER_LOWER},
    {0},
};

static const struct table_column columns[] = {
    {.path = "ndr_pps"},
    {"pdr_pps", .is_headline = true},
    {.path = "ns_per_packet"},
    PACKET_COST_COLUMNS,
    {.path = "latency_at.10.p50"},
    {.path = "latency_at.50.p50"},
    {.path = "hardware_latency_at.50.p50"},
    {.path = "latency_at.90.p50"},
    {.path = "latency_at.100.p50"},
    {.path = "tester_latency_ns.p50"},
    {.path = "fast_path_ratio"},
    {0},
};

static const struct latency_chart latency_charts[] = {
    {"latency_at.50", "Latency at 50% of the PDR"},
    {"latency_at.90", "Latency at 90% of the PDR"},
    {"latency_at.100", "Latency at the PDR"},
    {0},
};

static const struct view view = {
    .title = "Throughput",
    .metrics = own_metrics,
    .columns = columns,
    .finds_limit = true,
    .trial_chart = TRIALS_SCATTERED,
    .latency_charts = latency_charts,
};

const struct measure measure_throughput = {
    .name = "throughput",
    .view = &view,
    .keys = (const char *const[]){"loss_goal", "duration_sum", "exceed_ratio", "min_rate", "width",
                                  NULL},
    .needs = CAN_RECEIVE,
    .takes_turns = true,
    .sends = true,
    .default_rate = "max",
    .check = check,
    .durations = durations,
    .run = run,
};
