#include "trial.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "destinations.h"
#include "lab/progress.h"
#include "lab/tester.h"
#include "verdict.h"

enum { ATTEMPTS_MAX = 4, SHORT_ATTEMPTS_MAX = 10 };
#define SHORT_TRIAL_NS (500 * MILLISECOND_NS)

static const char *const quantile_names[LATENCY_QUANTILES] = {"min", "p50",  "p90",
                                                              "p99", "p999", "max"};

/* The first wait is short, and enough where counters account for every missing frame. */
static const struct drain brief_drain = {2 * MILLISECOND_NS, 2 * MILLISECOND_NS};
static const struct drain patient_drain = {200 * MILLISECOND_NS, 2 * MILLISECOND_NS};

struct counters {
    json_t *dut, *far_ends;
};

static void counters_free(struct counters *counters)
{
    json_decref(counters->dut);
    json_decref(counters->far_ends);
}

static bool read_counters(struct lab *lab, struct counters *counters)
{
    if (agent_running(&lab->dut)) {
        counters->dut = agent_ask(
            &lab->dut, "counters",
            json_pack("{s:i, s:i}", "family", lab->space.family, "thread", lab->napi_thread));
        if (!counters->dut)
            return false;
    }
    if (!agent_running(&lab->far_ends))
        return true;
    counters->far_ends = agent_ask(&lab->far_ends, "counters", NULL);
    return counters->far_ends;
}

static void subtract(json_t *after, json_t *before)
{
    const char *name;
    json_t *value;
    json_object_foreach(before, name, value)
        json_add_count(after, name, -json_integer_value(value));
}

static void read_stream(const json_t *stream, struct trial *trial)
{
    trial->unrouted = json_get_count(stream, "unrouted");
    trial->sent = json_get_count(stream, "sent") - trial->unrouted;
    trial->received = json_get_count(stream, "received");
    trial->corrupted = json_get_count(stream, "corrupted");
    trial->duplicated = json_get_count(stream, "duplicated");
    trial->reordered = json_get_count(stream, "reordered");
    trial->elapsed_ns = json_get_count(stream, "elapsed_ns");
    trial->stalled_ns = json_get_count(stream, "stalled_ns");
    trial->lag_ns = json_get_count(stream, "lag_ns");
    /* With no router, or with a ruleset that redirects them, unrouted frames come back too. */
    int64_t returned = MAX(0, trial->received + trial->corrupted - trial->sent);
    trial->unrouted -= returned;
    trial->sent += returned;
    trial->lost = trial->sent - trial->received - trial->corrupted;

    double seconds = (double)trial->elapsed_ns / 1e9;
    trial->offered_pps = (double)(trial->sent + trial->unrouted) / seconds;
    trial->forwarded_pps = trial->receives ? (double)trial->received / seconds : NAN;
    trial->loss_ratio = trial->receives ? (double)trial->lost / (double)trial->sent : NAN;
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        trial->latency_ns[i] =
            json_get_number(json_object_get(stream, "latency_ns"), quantile_names[i]);
}

static struct losses find_causes(const struct lab *lab, const json_t *report,
                                 const struct counters *moved, const struct trial *trial)
{
    const json_t *in = json_array_get(json_object_get(report, "ports"), SIDE_IN);
    const json_t *out = json_array_get(json_object_get(report, "ports"), SIDE_OUT);
    return explain_loss(&(struct loss_evidence){
        .lost = trial->lost,
        .unrouted = trial->unrouted,
        .offered = trial->sent + trial->unrouted,
        .refused = json_get_count(in, "refused"),
        .tester_missed = json_get_count(report, "missed"),
        .others_entering = json_get_count(in, "answered"),
        .others_leaving_out = trial->duplicated + json_get_count(out, "discovery") +
                              json_get_count(out, "stray") - json_get_count(out, "mangled"),
        /* ARP does not pass the IP layer, and ND does. */
        .discovery_leaving = lab->space.family == 4 ? json_get_count(in, "discovery") +
                                                          json_get_count(out, "discovery")
                                                    : 0,
        .dut = moved->dut,
        .far_ends = moved->far_ends,
        .filters = lab->filters,
        .filters_egress = lab->filters_egress,
    });
}

/* Steals `report`. */
static bool evaluate(struct lab *lab, json_t *report, const struct counters *before,
                     struct trial *trial)
{
    json_auto_t *owned = report;
    AUTO(counters_free) struct counters moved = {0};
    if (!report || !read_counters(lab, &moved))
        return false;
    subtract(moved.dut, before->dut);
    subtract(moved.far_ends, before->far_ends);
    read_stream(json_array_get(json_object_get(report, "streams"), 0), trial);
    const json_t *ports = json_object_get(report, "ports");
    trial->stray = 0;
    for (size_t i = 0; i < json_array_size(ports); i++)
        trial->stray += json_get_count(json_array_get(ports, i), "stray");
    trial->cut_short = json_is_true(json_object_get(report, "cut_short"));
    trial->gap_ns = json_get_number(report, "gap_ns");
    trial->busy_ns = json_get_number(moved.dut, "cpu.busy_ns");
    trial->losses = find_causes(lab, report, &moved, trial);
    return true;
}

/* RFC 2544 waits 2 s for stragglers and 5 s for the DUT to settle after each 60 s trial. Shorter
 * trials get the same shares. */
static struct drain drain_by_the_book(int64_t duration_ns)
{
    int64_t wait_ns = MIN(duration_ns, 60 * SECOND_NS) / 60 * 7;
    return (struct drain){MAX(wait_ns, brief_drain.quiet_ns), MAX(wait_ns, brief_drain.linger_ns)};
}

bool trial_run(struct measurement *measurement, struct trial_plan plan, struct trial *trial)
{
    struct lab *lab = measurement->lab;
    const struct cell *cell = measurement->cell;
    *trial = (struct trial){
        .plan = plan,
        .receives = lab->kind->capabilities & CAN_RECEIVE,
        .has_own_core = lab->napi_thread,
        .planned_frames =
            plan.rate_pps > 0 ? MAX(1, llround(plan.rate_pps * (double)plan.duration_ns / 1e9)) : 0,
    };
    struct stream_request stream = {
        .frame_bytes = cell->traffic.frame_bytes,
        .rate_pps = plan.rate_pps,
        .frames = plan.rate_pps > 0 ? (uint64_t)trial->planned_frames : plan.burst_frames,
        .duration_ns = plan.duration_ns,
        .sources = sources_of(measurement),
        .destinations = destinations_next(measurement),
    };
    progress_activity(plan.rate_pps > 0 ? "trial at %.0f pps" : "trial at full speed",
                      plan.rate_pps);
    AUTO(counters_free) struct counters before = {0};
    if (!read_counters(lab, &before) ||
        !evaluate(lab,
                  tester_trial(lab, &stream, plan.limits_loss ? plan.loss_limit : UINT64_MAX,
                               cell->shortcuts ? brief_drain : drain_by_the_book(plan.duration_ns)),
                  &before, trial))
        return false;
    bool in_doubt = trial->receives && trial->losses.unexplained + trial->losses.inferred > 0;
    return !in_doubt || evaluate(lab, tester_drain(lab, patient_drain), &before, trial);
}

bool trial_run_steady(struct measurement *measurement, struct trial_plan plan, struct trial *trial)
{
    unsigned first = measurement->trials;
    for (int attempt = 1;; attempt++) {
        if (!measurement->lab->filters) /* the same addresses, unless a ruleset remembers them */
            measurement->trials = first;
        if (!trial_run(measurement, plan, trial))
            return false;
        AUTO_FREE char *flaw = trial_flaw(trial);
        bool last =
            attempt == (plan.duration_ns > SHORT_TRIAL_NS ? ATTEMPTS_MAX : SHORT_ATTEMPTS_MAX);
        if ((!flaw && !trial_was_starved(trial)) || last || trial_is_beyond_tester(trial))
            return true;
    }
}

bool trial_warm_up(struct measurement *measurement, double rate_pps)
{
    const struct cell *cell = measurement->cell;
    if (!destinations_load(measurement->lab, cell, &measurement->lab->tester))
        return false;
    double frames = rate_pps * (double)cell->warmup_ns / 1e9;
    bool possible = cell->lab->capabilities & CAN_KEEP_TIME && (rate_pps == 0 || frames >= 1);
    struct trial unused;
    measurement->trials = UINT16_MAX; /* addresses that no counted trial will have */
    bool done = !cell->warmup_ns || !possible ||
                trial_run(measurement,
                          (struct trial_plan){.rate_pps = rate_pps, .duration_ns = cell->warmup_ns},
                          &unused);
    measurement->trials = 0;
    return done;
}

json_t *trial_latency(const struct trial *trial)
{
    if (isnan(trial->latency_ns[0]))
        return json_null();
    json_t *latency = json_object();
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        json_object_set_new(latency, quantile_names[i], json_rounded(trial->latency_ns[i]));
    return latency;
}

json_t *trial_ns_per_packet(const struct trial *trial)
{
    return json_measured(round(trial->busy_ns / (double)trial->received * 10) / 10);
}

static json_t *counted(const struct trial *trial, int64_t count)
{
    return trial->receives ? json_integer(count) : json_null();
}

/* Whole numbers, except where that would be coarser than the 0.1% that pacing is good to. */
static json_t *rate_json(double pps)
{
    return pps < 1e4 ? json_measured(round(pps * 1e4) / 1e4) : json_rounded(pps);
}

json_t *trial_summary(const struct trial *trial)
{
    return json_pack("{s:o, s:o, s:o, s:I, s:o, s:o, s:f, s:o}", "load_pps",
                     trial->plan.rate_pps > 0 ? rate_json(trial->plan.rate_pps) : json_null(),
                     "offered_pps", rate_json(trial->offered_pps), "forwarded_pps",
                     rate_json(trial->forwarded_pps), "sent", (json_int_t)trial->sent, "lost",
                     counted(trial, trial->lost), "loss_ratio", json_measured(trial->loss_ratio),
                     "seconds", (double)trial->elapsed_ns / 1e9, "gap_ns",
                     json_rounded(trial->gap_ns));
}

json_t *trial_metrics(const struct trial *trial)
{
    json_t *metrics = trial_summary(trial);
    json_object_del(metrics, "gap_ns");
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"received", counted(trial, trial->received)},
        {"corrupted", counted(trial, trial->corrupted)},
        {"duplicated", counted(trial, trial->duplicated)},
        {"reordered", counted(trial, trial->reordered)},
        {"stray", counted(trial, trial->stray)},
        {"unrouted", json_integer(trial->unrouted)},
        {"drops", trial->receives ? losses_json(&trial->losses) : json_null()},
        {"unexplained", counted(trial, trial->losses.unexplained)},
        {"latency_ns", trial_latency(trial)},
        {"ns_per_packet", trial_ns_per_packet(trial)},
        {"dut_busy_ratio",
         json_measured(round(1e3 * trial->busy_ns / (double)trial->elapsed_ns) / 1e3)},
        {"tester_stalled_ns", json_integer(trial->stalled_ns)},
        {"tester_lag_ns", trial->plan.rate_pps > 0 ? json_integer(trial->lag_ns) : json_null()},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(metrics, members[i].name, members[i].value);
    return metrics;
}
