/* measure=flood: a steady valid stream, then a flood beside it, then quiet. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "destinations.h"
#include "flood_timeline.h"
#include "flood_verdict.h"
#include "host/progress.h"
#include "run_trial.h"
#include "verdict.h"

#define DURATION_NS_MAX (600 * SECOND_NS)

static struct span during(const struct flood_timeline *flood)
{
    return (struct span){flood->flood_from, flood->flood_end};
}

/* The flood's own stretch of time, as a trial. The rings overflow only then, so the DUT processed
 * all the valid frames outside it. */
static void narrow_to_flood(const struct measurement *measurement,
                            const struct flood_timeline *flood, struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    struct span span = during(flood);
    struct frame_counts *counts = &trial->counts;
    double outside = (double)(counts->sent + counts->unrouted) - flood_offered(flood, span);
    counts->sent =
        (int64_t)(flood_sent(flood, STREAM_VALID, span) + flood_sent(flood, STREAM_FLOOD, span));
    counts->unrouted = (int64_t)flood_offered(flood, span) - counts->sent;
    if (flood->receives)
        counts->received = (int64_t)(flood_received(flood, STREAM_VALID, span) +
                                     flood_received(flood, STREAM_FLOOD, span));
    counts->sustained = flood_sustained(flood, span);
    double share = 1 - outside / trial->processed; /* the CPU's counters know no phases */
    trial->cpu = (struct cpu_events){share * trial->cpu.cycles, share * trial->cpu.instructions,
                                     share * trial->cpu.cache_misses};
    trial->processed -= outside;
    trial->elapsed_ns = cell->duration_ns;
    trial->plan.rate_pps = traffic_rate_pps(cell, &cell->flood);
    trial->busy_ns = flood_health(flood, span).busy_ns;
    trial->has_own_core = measurement->lab->napi_threads[SIDE_IN] && cell->flood.pattern.group <= 1;
    trial_derive(trial);
}

static void add_rates(struct measurement *measurement, const struct flood_timeline *flood,
                      const struct trial *trial)
{
    const struct cell *cell = measurement->cell;
    double bytes = flood_received(flood, STREAM_VALID, during(flood)) *
                       shape_mean_bytes(&cell->traffic.shape, cell->table.family) +
                   flood_received(flood, STREAM_FLOOD, during(flood)) *
                       shape_mean_bytes(&cell->flood.shape, cell->table.family);
    double bps = 8 * trial->forwarded_pps * bytes / fmax(1, (double)trial->counts.received);
    bool by_dut = dut_was_the_limit(trial, NULL);
    measurement_add(measurement, trial_processed(trial));
    /* A frame on its way at either end of the flood is in one rate and not the other. */
    double dropped_pps = trial->processed_pps - trial->forwarded_pps;
    measurement_set(measurement, "dropped_pps", json_rounded(dropped_pps < 0 ? 0 : dropped_pps));
    measurement_add(measurement, json_pack("{s:o, s:o, s:o, s:s?}", "offered_pps",
                                           json_rounded(trial->offered_pps), "forwarded_pps",
                                           json_rounded(trial->forwarded_pps), "forwarded_l2_bps",
                                           json_rounded(bps), "limited_by",
                                           by_dut || cell->flood.rate.unit == RATE_MAX
                                               ? limit_name(measurement, by_dut, trial->offered_pps)
                                               : NULL));
}

static void add_findings(struct measurement *measurement, const struct flood_timeline *flood,
                         const struct trial *trial, const struct dut_counters *moved)
{
    struct span before = {0, flood->flood_from};
    struct flood_findings findings = {
        .survival_before = flood_survival(flood, before),
        .survival = flood_survival(flood, during(flood)),
        .valid_before = flood_sent(flood, STREAM_VALID, before),
        .valid_frames = flood_sent(flood, STREAM_VALID, during(flood)),
        .offered = flood_offered(flood, during(flood)),
        .recovery_ms = flood_recovery_ms(flood),
        .losses = trial->losses,
        .neighbor_refusals = moved->neighbor.table_fulls,
        .route_cache = trial->route_cache,
        .health = flood_health(flood, during(flood)),
        .eviction_ns = flood_eviction_ns(flood),
    };
    bool known = !isnan(findings.survival);
    AUTO_FREE char *verdict = known ? flood_verdict(&findings) : NULL;
    const char *gave_way = known ? flood_gave_way(&findings) : NULL;
    if (verdict && !measurement->note)
        measurement->note = format_text("%s", verdict);
    measurement_add(measurement,
                    json_pack("{s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:s?, s:s?, s:O?, s:o}",
                              "valid_survival", json_measured(findings.survival),
                              "valid_latency_ns", part_latency(&trial->parts[STREAM_VALID]),
                              "recovery_ms", json_rounded(findings.recovery_ms), "idle_ratio",
                              json_measured(round(1e3 * findings.health.idle_ratio) / 1e3),
                              "userland_delay_ns", flood_userland_delays(flood),
                              "conntrack_evictions", json_rounded(findings.health.evictions),
                              "eviction_ns_per_packet", json_rounded(findings.eviction_ns),
                              "gave_way", gave_way, "verdict", verdict, "kernel_messages",
                              flood->samples.kernel_messages, "timeline", flood_rows(flood)));
}

static void add_metrics(struct measurement *measurement, const struct flood_timeline *flood,
                        struct trial *trial, const struct dut_counters *moved)
{
    judge(measurement, trial);
    trial->route_cache.entries = flood_health(flood, during(flood)).route_cache.entries;
    measurement_add(measurement, trial_metrics(trial));
    narrow_to_flood(measurement, flood, trial);
    if (trial_was_preempted(trial))
        judge(measurement, trial);
    measurement->disturbed = trial_was_preempted(trial) || trial_was_starved(trial) ||
                             (trial->shortfall.asked_pps > 0 && !trial_is_beyond_tester(trial));
    add_rates(measurement, flood, trial);
    add_findings(measurement, flood, trial, moved);
}

static struct trial_request request_of(struct measurement *measurement,
                                       const struct flood_timeline *flood)
{
    const struct cell *cell = measurement->cell;
    struct trial_request request = {
        .stream_count = 2,
        /* One more slot is for overtime. */
        .timeline = {FLOOD_SLOT_NS, flood->end + 1, flood->flood_from, flood->flood_end},
    };
    struct stream_request *streams = request.streams;
    streams[STREAM_VALID] = stream_of(measurement, &cell->traffic);
    streams[STREAM_FLOOD] = stream_of(measurement, &cell->flood);
    stream_set_pace(&streams[STREAM_VALID], cell_rate_pps(cell), flood->end * FLOOD_SLOT_NS);
    stream_set_pace(&streams[STREAM_FLOOD], traffic_rate_pps(cell, &cell->flood),
                    cell->duration_ns);
    streams[STREAM_FLOOD].delay_ns = flood->flood_from * FLOOD_SLOT_NS;
    return request;
}

static bool run(struct measurement *measurement)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    int64_t slots = cell->duration_ns / FLOOD_SLOT_NS;
    int64_t before = roundup(cell->duration_ns / 2, HEALTH_PERIOD_NS) / FLOOD_SLOT_NS;
    AUTO(evidence_free) struct evidence evidence = {0};
    struct flood_timeline flood = {.report = &evidence.report,
                                   .receives = lab->kind->capabilities & CAN_RECEIVE,
                                   .flood_from = before,
                                   .flood_end = before + slots,
                                   .end = before + 2 * slots};
    if (!trial_warm_up(measurement, cell_rate_pps(cell)))
        return false;
    progress_activity("flooding");
    bool watched = agent_running(&lab->dut);
    if (watched && !health_watch(lab))
        return false;
    struct trial trial = {.plan = {.duration_ns = flood.end * FLOOD_SLOT_NS, .uneven = true}};
    bool done = trial_perform(measurement, request_of(measurement, &flood), &trial, &evidence);
    done &= !watched || health_collect(lab, &flood.samples);
    if (done)
        add_metrics(measurement, &flood, &trial, &evidence.moved.dut);
    health_samples_free(&flood.samples);
    return done;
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
    {"dropped_pps", "dropped", UNIT_PPS, .better = BETTER_NEITHER},
    {"valid_latency_ns.p50", "latency p50", UNIT_NS, .better = BETTER_LOWER},
    {"idle_ratio", "idle", UNIT_RATIO, BETTER_HIGHER, .noun = "the DUT's idle time",
     .is_charted = true},
    {"userland_delay_ns.max", "scheduling delay", UNIT_NS, BETTER_LOWER,
     .legend = "scheduling delay: the longest that a process on the DUT, such as a routing daemon, "
               "waited to run."},
    {"recovery_ms", "recovery", UNIT_MS, BETTER_LOWER, .noun = "the time to recover",
     .is_charted = true},
    {0},
};

static const struct table_column columns[] = {
    {"valid_survival", .is_headline = true},
    {.path = "forwarded_pps"},
    {"offered_pps", .is_headline = true},
    {.path = "forwarded_l2_bps"},
    {.path = "processed_pps"},
    {"dropped_pps", .only_with = "processed_pps"},
    {"ns_per_packet", .only_with = "processed_pps"},
    PACKET_COST_COLUMNS,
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
