/* A trial as the members of a record. */
#include <math.h>

#include "common/memory.h"
#include "trial.h"

const char *const latency_names[LATENCY_QUANTILES] = {"min", "p50", "p90", "p99", "p999", "max"};

json_t *latency_json(const double *latency_ns)
{
    if (isnan(latency_ns[0]))
        return json_null();
    json_t *latency = json_object();
    for (size_t i = 0; i < LATENCY_QUANTILES; i++)
        json_object_set_new(latency, latency_names[i], json_rounded(latency_ns[i]));
    return latency;
}

json_t *trial_latency(const struct trial *trial)
{
    return latency_json(trial->latency_ns);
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

static json_t *parts_json(const struct trial *trial)
{
    json_t *parts = json_array();
    for (const struct part *part = trial->parts; part < trial->parts + trial->part_count; part++)
        json_array_append_new(
            parts, json_pack("{s:I, s:o, s:o, s:o, s:o, s:o, s:o}", "sent", (json_int_t)part->sent,
                             "received", counted(trial, part->received), "corrupted",
                             counted(trial, part->corrupted), "lost",
                             counted(trial, part->sent - part->received - part->corrupted),
                             "duplicated", counted(trial, part->duplicated), "reordered",
                             counted(trial, part->reordered), "latency_ns",
                             latency_json(part->latency_ns)));
    return parts;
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
        {"reordered_in_flow", counted(trial, trial->reordered_in_flow)},
        {"stray", counted(trial, trial->stray)},
        {"unrouted", json_integer(trial->unrouted)},
        {"drops", trial->receives ? losses_json(&trial->losses) : json_null()},
        {"unexplained", counted(trial, trial->losses.unexplained)},
        {"latency_ns", trial_latency(trial)},
        {"ns_per_packet", trial_ns_per_packet(trial)},
        {"dut_busy_ratio",
         json_measured(round(1e3 * trial->busy_ns / (double)trial->elapsed_ns) / 1e3)},
        {"fast_path_ratio", json_measured(trial->fast_path_ratio)},
        {"tester_stalled_ns", json_integer(trial->stalled_ns)},
        {"tester_lag_ns", trial->plan.rate_pps > 0 ? json_integer(trial->lag_ns) : json_null()},
    };
    for (size_t i = 0; i < COUNT_OF(members); i++)
        json_object_set_new(metrics, members[i].name, members[i].value);
    if (trial->part_count > 1)
        json_object_set_new(metrics, trial->parts_name, parts_json(trial));
    return metrics;
}
