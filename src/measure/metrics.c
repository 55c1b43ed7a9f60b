/* The quantities of a trial, and the members of a record that hold them. */
#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "jitter.h"
#include "verdict.h"

/* What one stream could count stands, though another has no flows. */
static double add_known(double sum, double count, bool was_empty)
{
    return was_empty || isnan(sum) ? count : sum + fmax(count, 0);
}

void counts_add(struct frame_counts *sum, const struct frame_counts *counts)
{
    bool was_empty = !sum->sent;
    sum->sent += counts->sent;
    sum->unrouted += counts->unrouted;
    sum->received += counts->received;
    sum->rewritten += counts->rewritten;
    sum->retranslations = add_known(sum->retranslations, counts->retranslations, was_empty);
    sum->next_hop_changes = add_known(sum->next_hop_changes, counts->next_hop_changes, was_empty);
    sum->corrupted += counts->corrupted;
    sum->lost += counts->lost;
    sum->duplicated += counts->duplicated;
    sum->reordered += counts->reordered;
    sum->reordered_in_flow += counts->reordered_in_flow;
    sum->sustained += counts->sustained;
    sum->plateau += counts->plateau;
}

double counts_unforwarded(const struct frame_counts *counts)
{
    return (double)counts->sent - counts->sustained;
}

double counts_excess(const struct frame_counts *counts)
{
    return fmax(0, (double)counts->received - counts->sustained);
}

/* Of several streams' or ports' latencies, the trial gets the worst. */
static void derive_latency(struct trial *trial)
{
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        trial->latency_ns[i] = NAN;
    for (size_t part = 0; part < trial->part_count; part++) {
        double ns[LATENCY_QUANTILES];
        latency_quantiles(&trial->parts[part].latency, ns);
        for (size_t i = 0; i < LATENCY_QUANTILES; i++)
            trial->latency_ns[i] = (i ? fmax : fmin)(trial->latency_ns[i], ns[i]);
    }
}

void trial_derive(struct trial *trial)
{
    const struct frame_counts *counts = &trial->counts;
    double seconds = (double)trial->elapsed_ns / 1e9;
    trial->offered_pps = (double)(counts->sent + counts->unrouted) / seconds;
    trial->forwarded_pps = trial->receives ? counts->sustained / seconds : NAN;
    trial->processed_pps =
        (trial->processed - (double)counts->received + counts->sustained) / seconds;
    trial->loss_ratio = trial->receives ? counts_unforwarded(counts) / (double)counts->sent : NAN;
    trial->fast_path_ratio =
        trial->fast_path_frames / (trial->fast_path_frames + trial->stack_frames);
    derive_latency(trial);
}

void trial_add(struct trial *sum, const struct trial *slice)
{
    if (!sum->part_count) {
        *sum = *slice;
        return;
    }
    sum->plan.duration_ns += slice->plan.duration_ns;
    sum->plan.lead_in_ns += slice->plan.lead_in_ns;
    counts_add(&sum->counts, &slice->counts);
    losses_add(&sum->losses, &slice->losses);
    sum->stray += slice->stray;
    probe_report_add(&sum->probes, &slice->probes);
    for (size_t hop = 0; hop < slice->next_hop_count; hop++)
        sum->by_next_hop[hop] += slice->by_next_hop[hop];
    sum->processed += slice->processed;
    sum->fast_path_frames += slice->fast_path_frames;
    sum->stack_frames += slice->stack_frames;
    for (size_t i = 0; i < slice->part_count; i++) {
        counts_add(&sum->parts[i].counts, &slice->parts[i].counts);
        losses_add(&sum->parts[i].losses, &slice->parts[i].losses);
        latency_merge(&sum->parts[i].latency, &slice->parts[i].latency);
    }
    sum->elapsed_ns += slice->elapsed_ns;
    sum->stalled_ns += slice->stalled_ns;
    sum->lag_ns = MAX(sum->lag_ns, slice->lag_ns);
    sum->steal_ns += slice->steal_ns;
    sum->busy_ns += slice->busy_ns;
    sum->cpu.cycles += slice->cpu.cycles;
    sum->cpu.instructions += slice->cpu.instructions;
    sum->cpu.cache_misses += slice->cpu.cache_misses;
    route_cache_add(&sum->route_cache, &slice->route_cache);
    if (slice->shortfall.asked_pps > 0)
        sum->shortfall = slice->shortfall;
    sum->cut_short |= slice->cut_short;
    sum->link_lost |= slice->link_lost;
    sum->was_refused |= slice->was_refused;
    sum->was_shaped |= slice->was_shaped;
    sum->surge = fmax(sum->surge, slice->surge);
    trial_derive(sum);
}

json_t *trial_latency(const struct trial *trial)
{
    return latency_json(trial->latency_ns);
}

json_t *part_latency(const struct part *part)
{
    double ns[LATENCY_QUANTILES];
    latency_quantiles(&part->latency, ns);
    return latency_json(ns);
}

json_t *trial_ns_per_packet(const struct trial *trial)
{
    return json_measured(round(trial->busy_ns / trial->processed * 10) / 10);
}

/* Where the busy time tells nothing, as of a forwarder that polls in vain, nor do these. */
static json_t *events_per_packet(const struct trial *trial, double events)
{
    return json_measured(isnan(trial->busy_ns) ? NAN
                                               : round(events / trial->processed * 1e3) / 1e3);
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

json_t *trial_processed(const struct trial *trial)
{
    bool is_bound =
        trial->plan.rate_pps == 0 && !isnan(trial->processed) && !trial_filled_ring(trial);
    return json_pack("{s:o, s:s?, s:o, s:o, s:o, s:o}", "processed_pps",
                     rate_json(trial->processed_pps), "processed_limited_by",
                     is_bound ? "tester" : NULL, "ns_per_packet", trial_ns_per_packet(trial),
                     "cycles_per_packet", events_per_packet(trial, trial->cpu.cycles),
                     "instructions_per_packet", events_per_packet(trial, trial->cpu.instructions),
                     "cache_misses_per_packet", events_per_packet(trial, trial->cpu.cache_misses));
}

json_t *trial_summary(const struct trial *trial)
{
    return json_pack("{s:o, s:o, s:o, s:I, s:o, s:o, s:f, s:o}", "load_pps",
                     trial->plan.rate_pps > 0 ? rate_json(trial->plan.rate_pps) : json_null(),
                     "offered_pps", rate_json(trial->offered_pps), "forwarded_pps",
                     rate_json(trial->forwarded_pps), "sent", (json_int_t)trial->counts.sent,
                     "lost", counted(trial, trial->counts.lost), "loss_ratio",
                     json_measured(trial->loss_ratio), "seconds", (double)trial->elapsed_ns / 1e9,
                     "gap_ns", json_rounded(trial->gap_ns));
}

static json_t *counts_json(const struct trial *trial, const struct frame_counts *counts)
{
    return json_pack(
        "{s:I, s:o, s:o, s:o, s:o, s:o, s:o, s:o}", "sent", (json_int_t)counts->sent, "received",
        counted(trial, counts->received), "rewritten", counted(trial, counts->rewritten),
        "corrupted", counted(trial, counts->corrupted), "lost", counted(trial, counts->lost),
        "excess", counted(trial, llround(counts_excess(counts))), "duplicated",
        counted(trial, counts->duplicated), "reordered", counted(trial, counts->reordered));
}

static json_t *causes_json(const struct trial *trial, const struct losses *losses)
{
    return json_pack("{s:o, s:o}", "drops", trial->receives ? losses_json(losses) : json_null(),
                     "unexplained", counted(trial, losses->unexplained));
}

static json_t *parts_json(const struct trial *trial)
{
    json_t *parts = json_array();
    for (const struct part *part = trial->parts; part < trial->parts + trial->part_count; part++) {
        json_t *members = counts_json(trial, &part->counts);
        if (trial->parts_kind != PARTS_STREAMS)
            json_object_update_new(members, causes_json(trial, &part->losses));
        json_object_set_new(members, "latency_ns", part_latency(part));
        json_array_append_new(parts, members);
    }
    return parts;
}

static json_t *next_hops_json(const struct trial *trial)
{
    json_t *shares = json_array();
    double all = 0;
    for (size_t hop = 0; hop < trial->next_hop_count; hop++)
        all += (double)trial->by_next_hop[hop];
    for (size_t hop = 0; hop < trial->next_hop_count; hop++)
        json_array_append_new(
            shares, json_measured(round(1e6 * (double)trial->by_next_hop[hop] / all) / 1e6));
    return json_pack("{s:o, s:o}", "next_hop_shares", shares, "next_hop_changes",
                     json_rounded(trial->counts.next_hop_changes));
}

json_t *trial_metrics(const struct trial *trial)
{
    json_t *metrics = trial_summary(trial);
    json_object_del(metrics, "gap_ns");
    json_object_update_new(metrics, counts_json(trial, &trial->counts));
    json_object_update_new(metrics, causes_json(trial, &trial->losses));
    json_object_update_new(metrics, trial_processed(trial));
    const struct {
        const char *name;
        json_t *value;
    } members[] = {
        {"reordered_in_flow", counted(trial, trial->counts.reordered_in_flow)},
        {"retranslations", json_rounded(trial->receives ? trial->counts.retranslations : NAN)},
        {"stray", counted(trial, trial->stray)},
        {"unrouted", json_integer(trial->counts.unrouted)},
        {"latency_ns", trial_latency(trial)},
        {"dut_busy_ratio",
         json_measured(round(1e3 * trial->busy_ns / (double)trial->elapsed_ns) / 1e3)},
        {"route_cache", route_cache_json(&trial->route_cache)},
        {"fast_path_ratio", json_measured(trial->fast_path_ratio)},
        {"tester_stalled_ns", json_integer(trial->stalled_ns)},
        {"tester_lag_ns", trial->plan.rate_pps > 0 ? json_integer(trial->lag_ns) : json_null()},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(metrics, members[i].name, members[i].value);
    json_object_update_new(metrics, trial_timings(trial));
    if (trial->next_hop_count)
        json_object_update_new(metrics, next_hops_json(trial));
    if (trial->part_count > 1)
        json_object_set_new(metrics, trial->parts_kind == PARTS_PORTS ? "egress" : "streams",
                            parts_json(trial));
    return metrics;
}
