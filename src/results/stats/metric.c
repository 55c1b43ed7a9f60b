#include "metric.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"
#include "results/store/members.h"

/* clang-format off */
#define LOSS_AT(share) \
    {"loss_at." #share, "loss at " #share "%", UNIT_RATIO, .better = BETTER_LOWER, .shown_by = "curve"}
/* clang-format on */

/* In the order of the columns. */
const struct metric metrics[] = {
    {"valid_survival", "survival", UNIT_RATIO, .better = BETTER_HIGHER,
     .noun = "the survival of valid traffic", .shown_by = "flood", .headline_of = "flood"},
    {"forwarded_pps", "forwarded", UNIT_PPS, .better = BETTER_HIGHER, .noun = "the forwarding rate",
     .shown_by = "load max flood churn curve", .headline_of = "load max churn curve",
     .limiter = "limited_by"},
    {"offered_pps", "offered", UNIT_PPS, .better = BETTER_HIGHER, .noun = "the offered rate",
     .shown_by = "load churn flood curve", .headline_of = "load max flood"},
    {"forwarded_l2_bps", "at L2", UNIT_BPS, .better = BETTER_HIGHER, .shown_by = "flood",
     .limiter = "limited_by"},
    {"overload_pps", "overloaded", UNIT_PPS, .better = BETTER_HIGHER, .shown_by = "max",
     .limiter = "limited_by",
     .legend = "overloaded: forwarded at the highest load offered, where a full ring is normal."},
    {"ndr_pps", "NDR", UNIT_PPS, .better = BETTER_HIGHER, .noun = "the no-drop rate (NDR)",
     .shown_by = "throughput", .limiter = "ndr_limited_by",
     .legend = "NDR: the highest load with no loss. PDR: the highest within loss_goal."},
    {"pdr_pps", "PDR", UNIT_PPS, .better = BETTER_HIGHER, .noun = "the partial-drop rate (PDR)",
     .shown_by = "throughput", .headline_of = "throughput", .limiter = "limited_by"},
    {"burst_frames", "burst frames", UNIT_PLAIN, .better = BETTER_HIGHER,
     .noun = "the number of frames in the longest burst without loss", .shown_by = "burst",
     .headline_of = "burst", .limiter = "limited_by"},
    {"buffer_ns", "buffer", UNIT_NS, .better = BETTER_HIGHER, .shown_by = "burst",
     .limiter = "limited_by"},
    {"route_changes_per_s", "changes/s", UNIT_PLAIN, .better = BETTER_HIGHER,
     .noun = "the rate of route changes", .shown_by = "churn"},
    {"ns_per_packet", "CPU/packet", UNIT_PACKET_NS, .better = BETTER_LOWER,
     .noun = "the DUT's CPU time per packet", .shown_by = "max throughput"},
    {"instructions.p50", "instructions", UNIT_WORK, .better = BETTER_LOWER,
     .noun = "the instruction count", .shown_by = "lookup load max",
     .headline_of = "lookup load max"},
    {"light_latency_ns.p50", "light latency p50", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "max",
     .legend = "light latency: at a tenth of the forwarded rate, where no queue stands."},
    {"light_latency_ns.p99", "light latency p99", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "max"},
    {"latency_ns.min", "latency min", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p50", "latency p50", UNIT_NS, .better = BETTER_LOWER, .shown_by = "load max churn",
     .replaced_by = "light_latency_ns.p50"},
    {"latency_ns.p90", "latency p90", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p99", "latency p99", UNIT_NS, .better = BETTER_LOWER, .shown_by = "load max churn",
     .replaced_by = "light_latency_ns.p50"},
    {"latency_ns.p999", "latency p99.9", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.max", "latency max", UNIT_NS, .better = BETTER_LOWER},
    {"latency_at.10.p50", "latency at 10%", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "throughput", .legend = "latency at N%: the p50 at that share of the PDR."},
    {"latency_at.50.p50", "latency at 50%", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "throughput"},
    {"latency_at.90.p50", "latency at 90%", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "throughput"},
    {"valid_latency_ns.p50", "latency p50", UNIT_NS, .better = BETTER_LOWER, .shown_by = "flood"},
    {"tester_latency_ns.p50", "tester's share", UNIT_NS, .better = BETTER_NEITHER,
     .shown_by = "load max churn throughput flood"},
    {"idle_ratio", "idle", UNIT_RATIO, .better = BETTER_HIGHER, .noun = "the DUT's idle time",
     .shown_by = "flood"},
    {"userland_delay_ns.max", "userland late", UNIT_NS, .better = BETTER_LOWER,
     .shown_by = "flood"},
    {"recovery_ms", "recovery", UNIT_MS, .better = BETTER_LOWER, .noun = "the time to recover",
     .shown_by = "flood"},
    {"fast_path_ratio", "fast path", UNIT_RATIO, .better = BETTER_HIGHER,
     .noun = "the fast path's share of the frames"},
    /* Which rung of a ladder forwards most is chance, and so is the share that it loses. */
    {"loss_ratio", "loss", UNIT_RATIO, .better = BETTER_LOWER, .shown_by = "load max churn",
     .replaced_by = "overload_pps"},
    {"loss_at.100", "loss at 100%", UNIT_RATIO, .better = BETTER_LOWER, .shown_by = "curve",
     .legend = "loss at N%: at that share of the highest load."},
    LOSS_AT(90),
    LOSS_AT(80),
    LOSS_AT(70),
    LOSS_AT(60),
    LOSS_AT(50),
    LOSS_AT(40),
    LOSS_AT(30),
    LOSS_AT(20),
    LOSS_AT(10),
    {"lookup_ns.p50", "lookup", UNIT_PACKET_NS, .better = BETTER_LOWER, .noun = "the lookup time",
     .shown_by = "lookup", .headline_of = "lookup"},
    {"lookup_ns.min", "lookup min", UNIT_PACKET_NS, .better = BETTER_LOWER},
    {"lookup_ns.p90", "lookup p90", UNIT_PACKET_NS, .better = BETTER_LOWER},
    {"lookup_ns.p95", "lookup p95", UNIT_PACKET_NS, .better = BETTER_LOWER, .shown_by = "lookup"},
    {"lookup_cycles.p50", "cycles", UNIT_WORK, .better = BETTER_LOWER, .shown_by = "lookup"},
    {"hit_ratio", "hits", UNIT_RATIO, .better = BETTER_NEITHER, .shown_by = "lookup"},
    {"depth_avg", "depth avg", UNIT_PLAIN, .better = BETTER_LOWER, .shown_by = "lookup"},
    {"depth_max", "depth max", UNIT_PLAIN, .better = BETTER_LOWER, .shown_by = "lookup"},
    {"fib_bytes", "memory", UNIT_BYTES, .better = BETTER_LOWER, .shown_by = "lookup"},
};
const size_t metric_count = COUNT_OF(metrics);

const struct metric *metric_find(const char *name)
{
    AUTO_FREE char *median = format_text("%s.p50", name);
    struct suggestion suggestion = {.typed = name};
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++) {
        if (metric->better == BETTER_NEITHER)
            continue;
        if (strcmp(metric->path, name) == 0 || strcmp(metric->path, median) == 0)
            return metric;
        suggestion_offer(&suggestion, metric->path);
    }
    failure_set("'%s' is not a metric that can be better or worse", name);
    suggestion_append(&suggestion);
    return NULL;
}

/* A cell that names no measure goes by what it has measured. */
static bool lists_measure(const char *list, const char *measure)
{
    size_t length = strlen(measure);
    if (!list || !length)
        return list != NULL;
    for (const char *at = list; (at = strstr(at, measure)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

static const json_t *repeat_value(const struct result *cell, size_t repeat, const char *path)
{
    return member_at(json_object_get(json_array_get(cell->ok, repeat), "metrics"), path);
}

bool result_has(const struct result *cell, const char *path)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_is_number(repeat_value(cell, i, path)))
            return true;
    return false;
}

bool metric_is_shown(const struct metric *metric, const struct result *cell)
{
    if (strcmp(metric->path, "fast_path_ratio") == 0)
        return *member_text(cell->params, "forward") &&
               !member_is(cell->params, "forward", "stack");
    return metric->shown_by &&
           lists_measure(metric->shown_by, member_text(cell->params, "measure")) &&
           !(metric->replaced_by && result_has(cell, metric->replaced_by));
}

const struct metric *result_headline(const struct result *cell)
{
    const char *measure = member_text(cell->params, "measure");
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++)
        if (lists_measure(metric->headline_of, measure) && result_has(cell, metric->path))
            return metric;
    return NULL;
}

struct samples result_samples(const struct result *cell, const char *path)
{
    struct samples samples = {.values = allocate(json_array_size(cell->ok), sizeof(double))};
    for (size_t i = 0; i < json_array_size(cell->ok); i++) {
        const json_t *value = repeat_value(cell, i, path);
        if (json_is_number(value))
            samples.values[samples.count++] = json_number_value(value);
    }
    return samples;
}

struct estimate result_estimate(const struct result *cell, const char *path)
{
    AUTO(samples_free) struct samples samples = result_samples(cell, path);
    return estimate_median(&samples);
}

const char *result_limit(const struct result *cell, const struct metric *metric)
{
    for (size_t i = 0; metric->limiter && i < json_array_size(cell->ok); i++) {
        const char *limit = json_string_value(repeat_value(cell, i, metric->limiter));
        if (limit && (strcmp(limit, "tester") == 0 || strcmp(limit, "link") == 0))
            return limit;
    }
    return NULL;
}

struct phrase result_median_text(const struct result *cell, const struct metric *metric)
{
    return bounded_quantity(result_estimate(cell, metric->path).median, metric->unit,
                            result_limit(cell, metric) != NULL);
}

bool result_figure_is_emulated(const struct result *cell, const struct metric *metric)
{
    return (!metric || strcmp(metric->path, "instructions.p50") != 0) && result_is_emulated(cell);
}

json_t *result_typical_record(const struct result *cell)
{
    const struct metric *headline = json_array_size(cell->ok) > 1 ? result_headline(cell) : NULL;
    double median = headline ? result_estimate(cell, headline->path).median : 0, least = INFINITY;
    size_t typical = 0;
    for (size_t i = 0; headline && i < json_array_size(cell->ok); i++) {
        const json_t *value = repeat_value(cell, i, headline->path);
        if (json_is_number(value) && fabs(json_number_value(value) - median) < least) {
            least = fabs(json_number_value(value) - median);
            typical = i;
        }
    }
    return json_array_get(cell->ok, typical);
}

json_t *result_typical_metrics(const struct result *cell)
{
    return json_object_get(result_typical_record(cell), "metrics");
}

bool result_recovery_is_partial(const struct result *cell)
{
    for (size_t i = 0; i < json_array_size(cell->ok); i++)
        if (json_is_null(repeat_value(cell, i, "recovery_ms")))
            return result_has(cell, "recovery_ms");
    return false;
}

const char *result_note(const struct result *cell)
{
    const char *last = result_last_text(cell, "ok", "note");
    const char *typical = last ? member_text(result_typical_record(cell), "note") : "";
    return *typical ? typical : last;
}
