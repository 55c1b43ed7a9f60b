/* measure=flood: a steady valid stream, then a flood beside it, then quiet. */
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "destinations.h"
#include "flood_verdict.h"
#include "host/progress.h"
#include "verdict.h"

#define SLOT_NS (10 * MILLISECOND_NS)
#define DURATION_NS_MAX (600 * SECOND_NS)
#define RECOVERED_SHARE 0.99
#define KEPT_PACE_SHARE 0.97
enum { VALID, FLOOD, SLOTS_IN_A_ROW = HEALTH_PERIOD_NS / SLOT_NS, ROWS_FOR_A_COST = 3 };

/* Frames count in the slot in which they were sent. */
struct story {
    const json_t *streams, *samples;
    bool receives;
    int64_t flood_from, flood_end, end; /* slots */
};

static double frames(const struct story *story, int stream, bool received, int64_t from,
                     int64_t end)
{
    const json_t *counted = json_array_get(story->streams, (size_t)stream);
    if (received)
        counted = json_array_get(json_object_get(counted, "returns"), 0);
    double sum = received && !story->receives ? NAN : 0;
    for (int64_t slot = from; slot < end; slot++)
        sum +=
            json_number_value(json_array_get(json_object_get(counted, "timeline"), (size_t)slot));
    return sum;
}

static double survival(const struct story *story, int64_t from, int64_t end)
{
    double share = frames(story, VALID, true, from, end) / frames(story, VALID, false, from, end);
    return share > 1 ? 1 : share; /* with no router, frames that have no route come back too */
}

static double total_pps(const struct story *story, bool received, int64_t from, int64_t end)
{
    return (frames(story, VALID, received, from, end) + frames(story, FLOOD, received, from, end)) /
           ((double)((end - from) * SLOT_NS) / 1e9);
}

/* From the flood's end to the first moment after which valid frames fare as they did before it. */
static double recovery_ms(const struct story *story)
{
    double goal = RECOVERED_SHARE * fmin(1, survival(story, 0, story->flood_from));
    for (int64_t slot = story->flood_end; slot + SLOTS_IN_A_ROW <= story->end; slot++)
        if (!(survival(story, slot, slot + SLOTS_IN_A_ROW) < goal) &&
            survival(story, slot, story->end) >= goal)
            return (double)((slot - story->flood_end) * SLOT_NS) / 1e6;
    return NAN;
}

static struct health health_in(const struct story *story, int64_t from, int64_t end, json_t *cores)
{
    return health_between(story->samples, from * SLOT_NS, end * SLOT_NS, cores);
}

/* CPU time for each packet while conntrack was evicting, less that while its table still filled. */
static double eviction_ns(const struct story *story)
{
    int64_t full = story->flood_from;
    while (full < story->flood_end &&
           !(health_in(story, full, full + SLOTS_IN_A_ROW, NULL).evictions > 0))
        full += SLOTS_IN_A_ROW;
    const int64_t spans[2][2] = {{story->flood_from, full},
                                 {full + SLOTS_IN_A_ROW, story->flood_end}};
    double ns[2];
    for (size_t i = 0; i < 2; i++) {
        int64_t from = spans[i][0], end = spans[i][1];
        if (end - from < ROWS_FOR_A_COST * SLOTS_IN_A_ROW)
            return NAN;
        ns[i] = health_in(story, from, end, NULL).busy_ns /
                (frames(story, VALID, true, from, end) + frames(story, FLOOD, true, from, end));
    }
    return ns[1] - ns[0];
}

static json_t *timeline_row(const struct story *story, int64_t from)
{
    int64_t end = from + SLOTS_IN_A_ROW;
    json_t *row =
        json_pack("{s:I, s:s, s:o, s:o, s:o, s:n, s:n}", "t_ms",
                  (json_int_t)(from * SLOT_NS / MILLISECOND_NS), "phase",
                  from < story->flood_from  ? "before"
                  : from < story->flood_end ? "flood"
                                            : "after",
                  "offered_pps", json_rounded(total_pps(story, false, from, end)), "forwarded_pps",
                  json_rounded(total_pps(story, true, from, end)), "valid_survival",
                  json_measured(round(1e4 * survival(story, from, end)) / 1e4), "idle", "softirq");
    struct health health = health_in(story, from, end, row);
    json_object_update_new(row, json_pack("{s:o, s:o, s:o, s:o}", "userland_delay_ns",
                                          json_rounded(health.delay_ns), "conntrack_entries",
                                          json_rounded(health.conntrack_entries),
                                          "neighbor_entries", json_rounded(health.neighbor_entries),
                                          "memory_bytes", json_rounded(health.memory_bytes)));
    return row;
}

/* Over the worst wake of each row of the flood. */
static json_t *userland_delays(const struct story *story)
{
    size_t count = (size_t)(story->flood_end - story->flood_from) / SLOTS_IN_A_ROW;
    AUTO_FREE double *delays = allocate(count, sizeof *delays);
    for (size_t i = 0; i < count; i++) {
        int64_t from = story->flood_from + (int64_t)i * SLOTS_IN_A_ROW;
        delays[i] = health_in(story, from, from + SLOTS_IN_A_ROW, NULL).delay_ns;
    }
    if (isnan(delays[0]))
        return json_null();
    gsl_sort(delays, 1, count);
    return json_pack("{s:o, s:o, s:o}", "p50",
                     json_rounded(gsl_stats_median_from_sorted_data(delays, 1, count)), "p99",
                     json_rounded(gsl_stats_quantile_from_sorted_data(delays, 1, count, 0.99)),
                     "max", json_rounded(delays[count - 1]));
}

static void add_rates(struct measurement *measurement, const struct story *story)
{
    const struct cell *cell = measurement->cell;
    int64_t from = story->flood_from, end = story->flood_end;
    double bits = 8 * (frames(story, VALID, true, from, end) *
                           shape_mean_bytes(&cell->traffic.shape, cell->table.family) +
                       frames(story, FLOOD, true, from, end) *
                           shape_mean_bytes(&cell->flood.shape, cell->table.family));
    double seconds = (double)((end - from) * SLOT_NS) / 1e9;
    double forwarded_pps = total_pps(story, true, from, end);
    measurement_add(
        measurement,
        json_pack(
            "{s:o, s:o, s:o, s:o}", "offered_pps", json_rounded(total_pps(story, false, from, end)),
            "forwarded_pps", json_rounded(forwarded_pps), "forwarded_l2_bps",
            json_rounded(bits / seconds), "ns_per_packet",
            json_rounded(health_in(story, from, end, NULL).busy_ns / seconds / forwarded_pps)));
}

static void add_findings(struct measurement *measurement, const struct story *story,
                         const struct trial *trial, const json_t *counters)
{
    int64_t from = story->flood_from, end = story->flood_end;
    struct flood_findings findings = {
        .survival_before = survival(story, 0, from),
        .survival = survival(story, from, end),
        .valid_before = frames(story, VALID, false, 0, from),
        .flood_frames = frames(story, FLOOD, false, from, end),
        .recovery_ms = recovery_ms(story),
        .losses = trial->losses,
        .neighbor_refusals = json_get_count(counters, "neighbor.table_fulls"),
        .health = health_in(story, from, end, NULL),
        .eviction_ns = eviction_ns(story),
    };
    bool known = !isnan(findings.survival);
    AUTO_FREE char *verdict = known ? flood_verdict(&findings) : NULL;
    const char *gave_way = known ? flood_gave_way(&findings) : NULL;
    if (verdict && !measurement->note)
        measurement->note = format_text("%s", verdict);
    measurement_add(measurement,
                    json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s?, s:s?}", "valid_survival",
                              json_measured(findings.survival), "valid_latency_ns",
                              latency_json(trial->parts[VALID].latency_ns), "recovery_ms",
                              json_rounded(findings.recovery_ms), "idle_ratio",
                              json_measured(round(1e3 * findings.health.idle_ratio) / 1e3),
                              "userland_delay_ns", userland_delays(story), "conntrack_evictions",
                              json_rounded(findings.health.evictions), "eviction_ns_per_packet",
                              json_rounded(findings.eviction_ns), "gave_way", gave_way, "verdict",
                              verdict));
}

/* The rings overflow only while the flood lasts, so that stretch is judged as a trial of its own.
 */
static void judge_flood(struct measurement *measurement, const struct story *story,
                        const struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    struct trial flood = *trial;
    flood.sent = (int64_t)frames(story, FLOOD, false, story->flood_from, story->flood_end);
    flood.elapsed_ns = cell->duration_ns;
    flood.has_own_core = measurement->lab->napi_threads[SIDE_IN] && cell->flood.pattern.group <= 1;
    if (trial_was_kept_waiting(&flood))
        judge(measurement, &flood);
    measurement->disturbed = trial_was_kept_waiting(&flood) || trial_was_starved(&flood);
    double offered_pps = total_pps(story, false, story->flood_from, story->flood_end);
    bool by_dut = dut_was_the_limit(&flood, NULL);
    measurement_add(measurement, json_pack("{s:s?}", "limited_by",
                                           by_dut || cell->flood.rate.unit == RATE_MAX
                                               ? limit_name(measurement, by_dut, offered_pps)
                                               : NULL));
}

static void check_pace(struct measurement *measurement, const struct story *story,
                       const struct trial_request *request)
{
    for (int i = VALID; i <= FLOOD; i++) {
        double sent = json_get_number(json_array_get(story->streams, (size_t)i), "sent");
        AUTO_FREE char *reason = shortfall_text(
            sent / (double)request->streams[i].duration_ns * 1e9, request->streams[i].rate_pps);
        if (sent < KEPT_PACE_SHARE * (double)request->streams[i].frames)
            measurement_spoil(measurement, reason);
    }
}

static void tell(struct measurement *measurement, struct story *story, const struct trial *trial,
                 const json_t *report, const json_t *health)
{
    story->samples = json_object_get(health, "samples");
    judge(measurement, trial);
    measurement_add(measurement, trial_metrics(trial));
    add_rates(measurement, story);
    judge_flood(measurement, story, trial);
    add_findings(measurement, story, trial, json_object_get(report, "counters"));
    json_t *timeline = json_array();
    for (int64_t from = 0; from < story->end; from += SLOTS_IN_A_ROW)
        json_array_append_new(timeline, timeline_row(story, from));
    measurement_add(measurement,
                    json_pack("{s:O?, s:o}", "kernel_messages",
                              json_object_get(health, "kernel_messages"), "timeline", timeline));
}

static bool run(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    int64_t slots = cell->duration_ns / SLOT_NS, before = roundup(slots / 2, SLOTS_IN_A_ROW);
    struct story story = {.receives = lab->kind->capabilities & CAN_RECEIVE,
                          .flood_from = before,
                          .flood_end = before + slots,
                          .end = before + 2 * slots};
    if (!trial_warm_up(measurement, cell_rate_pps(cell)))
        return false;
    struct trial_request request = {
        .stream_count = 2,
        .timeline = {SLOT_NS, story.end + 1, story.flood_from,
                     story.flood_end}, /* one for overtime */
    };
    request.streams[VALID] = stream_of(measurement, &cell->traffic);
    request.streams[FLOOD] = stream_of(measurement, &cell->flood);
    stream_set_pace(&request.streams[VALID], cell_rate_pps(cell), story.end * SLOT_NS);
    stream_set_pace(&request.streams[FLOOD], traffic_rate_pps(cell, &cell->flood),
                    cell->duration_ns);
    request.streams[FLOOD].delay_ns = before * SLOT_NS;

    progress_activity("flooding");
    bool watched = agent_running(&lab->dut);
    if (watched && !health_watch(lab))
        return false;
    struct trial trial = {.plan = {.duration_ns = story.end * SLOT_NS, .uneven = true}};
    json_auto_t *report = trial_perform(measurement, request, &trial);
    json_auto_t *health = watched ? health_collect(lab) : NULL;
    if (!report || (watched && !health))
        return false;
    story.streams = json_object_get(report, "streams");
    check_pace(measurement, &story, &request);
    tell(measurement, &story, &trial, report, health);
    return true;
}

static bool check(const struct cell *cell)
{
    if (cell->duration_ns % HEALTH_PERIOD_NS || cell->duration_ns > DURATION_NS_MAX)
        return fail("measure=flood takes a duration in steps of 100ms, up to 10m");
    if (cell->egress > 1)
        return fail("measure=flood takes one egress port");
    return (cell->traffic.rate.unit != RATE_MAX && !cell->both_ways) ||
           fail("measure=flood needs a steady rate and one direction; flood.rate may be max");
}

static double durations(const struct cell *cell)
{
    (void)cell;
    return 2.7;
}

static const struct metric own_metrics[] = {
    {"valid_survival", "survival", UNIT_RATIO, BETTER_HIGHER,
     .noun = "the survival of valid traffic"},
    {"valid_latency_ns.p50", "latency p50", UNIT_NS, .better = BETTER_LOWER},
    {"idle_ratio", "idle", UNIT_RATIO, BETTER_HIGHER, .noun = "the DUT's idle time",
     .is_charted = true},
    {"userland_delay_ns.max", "userland late", UNIT_NS, .better = BETTER_LOWER},
    {"recovery_ms", "recovery", UNIT_MS, BETTER_LOWER, .noun = "the time to recover",
     .is_charted = true},
    {0},
};

static const struct table_column columns[] = {
    {"valid_survival", .is_headline = true},
    {.path = "forwarded_pps"},
    {"offered_pps", .is_headline = true},
    {.path = "forwarded_l2_bps"},
    {.path = "valid_latency_ns.p50"},
    {.path = "tester_latency_ns.p50"},
    {.path = "idle_ratio"},
    {.path = "userland_delay_ns.max"},
    {.path = "recovery_ms"},
    {.path = "fast_path_ratio"},
    {0},
};

static const struct latency_chart latency_charts[] = {
    {"valid_latency_ns", "Latency of valid traffic during the flood"},
    {0},
};

static const struct view view = {
    .title = "Under a flood",
    .metrics = own_metrics,
    .columns = columns,
    .latency_charts = latency_charts,
};

const struct measure measure_flood = {
    .name = "flood",
    .view = &view,
    .implied_by = "flood.",
    .needs = CAN_KEEP_TIME,
    .sends = true,
    .floods = true,
    .default_rate = "1k",
    .check = check,
    .durations = durations,
    .run = run,
};
