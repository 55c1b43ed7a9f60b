#include "metric.h"

#include <math.h>

#include "common/memory.h"
#include "common/text.h"
#include "members.h"

#define HIGHER BETTER_HIGHER
#define LOWER BETTER_LOWER
#define NEITHER BETTER_NEITHER
#define LOSS_AT(share)                                                            \
    {                                                                             \
        "loss_at." #share, "at " #share "%", UNIT_RATIO, LOWER, "curve", "", NULL \
    }

/* In the order of the columns. */
const struct metric metrics[] = {
    {"valid_survival", "survival", UNIT_RATIO, HIGHER, "flood", "flood", NULL},
    {"forwarded_pps", "forwarded", UNIT_PPS, HIGHER, "load max flood churn curve",
     "load max churn curve", "limited_by"},
    {"offered_pps", "offered", UNIT_PPS, HIGHER, "load churn flood curve", "load max flood", NULL},
    {"forwarded_l2_bps", "at L2", UNIT_BPS, HIGHER, "flood", "", "limited_by"},
    {"overload_pps", "overloaded", UNIT_PPS, HIGHER, "", "", "limited_by"},
    {"ndr_pps", "NDR", UNIT_PPS, HIGHER, "throughput", "", "ndr_limited_by"},
    {"pdr_pps", "PDR", UNIT_PPS, HIGHER, "throughput", "throughput", "limited_by"},
    {"burst_frames", "burst frames", UNIT_PLAIN, HIGHER, "burst", "burst", "limited_by"},
    {"buffer_ns", "buffer", UNIT_NS, HIGHER, "burst", "", "limited_by"},
    {"route_changes_per_s", "changes/s", UNIT_PLAIN, HIGHER, "churn", "", NULL},
    {"ns_per_packet", "CPU/packet", UNIT_PACKET_NS, LOWER, "max throughput", "", NULL},
    {"latency_ns.min", "latency min", UNIT_NS, LOWER, "", "", NULL},
    {"latency_ns.p50", "latency p50", UNIT_NS, LOWER, "load max churn", "", NULL},
    {"latency_ns.p90", "latency p90", UNIT_NS, LOWER, "", "", NULL},
    {"latency_ns.p99", "latency p99", UNIT_NS, LOWER, "load max churn", "", NULL},
    {"latency_ns.p999", "latency p99.9", UNIT_NS, LOWER, "", "", NULL},
    {"latency_ns.max", "latency max", UNIT_NS, LOWER, "", "", NULL},
    {"light_latency_ns.p50", "light latency p50", UNIT_NS, LOWER, "", "", NULL},
    {"light_latency_ns.p99", "light latency p99", UNIT_NS, LOWER, "", "", NULL},
    {"latency_at.10.p50", "latency at 10%", UNIT_NS, LOWER, "throughput", "", NULL},
    {"latency_at.50.p50", "latency at 50%", UNIT_NS, LOWER, "throughput", "", NULL},
    {"latency_at.90.p50", "latency at 90%", UNIT_NS, LOWER, "throughput", "", NULL},
    {"valid_latency_ns.p50", "latency p50", UNIT_NS, LOWER, "flood", "", NULL},
    {"tester_latency_ns.p50", "tester's share", UNIT_NS, NEITHER, "load max churn throughput flood",
     "", NULL},
    {"idle_ratio", "idle", UNIT_RATIO, HIGHER, "flood", "", NULL},
    {"userland_delay_ns.max", "userland late", UNIT_NS, LOWER, "flood", "", NULL},
    {"recovery_ms", "recovery", UNIT_MS, LOWER, "flood", "", NULL},
    {"fast_path_ratio", "fast path", UNIT_RATIO, HIGHER, "", "", NULL},
    {"loss_ratio", "loss", UNIT_RATIO, LOWER, "load max churn", "", NULL},
    LOSS_AT(100),
    LOSS_AT(90),
    LOSS_AT(80),
    LOSS_AT(70),
    LOSS_AT(60),
    LOSS_AT(50),
    LOSS_AT(40),
    LOSS_AT(30),
    LOSS_AT(20),
    LOSS_AT(10),
    {"instructions.p50", "instructions", UNIT_WORK, LOWER, "lookup load max", "lookup load max",
     NULL},
    {"lookup_ns.p50", "lookup", UNIT_PACKET_NS, LOWER, "lookup", "lookup", NULL},
    {"lookup_ns.min", "lookup min", UNIT_PACKET_NS, LOWER, "", "", NULL},
    {"lookup_ns.p90", "lookup p90", UNIT_PACKET_NS, LOWER, "", "", NULL},
    {"lookup_ns.p95", "lookup p95", UNIT_PACKET_NS, LOWER, "lookup", "", NULL},
    {"lookup_cycles.p50", "cycles", UNIT_WORK, LOWER, "lookup", "", NULL},
    {"hit_ratio", "hits", UNIT_RATIO, NEITHER, "lookup", "", NULL},
    {"depth_avg", "depth avg", UNIT_PLAIN, LOWER, "lookup", "", NULL},
    {"depth_max", "depth max", UNIT_PLAIN, LOWER, "lookup", "", NULL},
    {"fib_bytes", "memory", UNIT_BYTES, LOWER, "lookup", "", NULL},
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
    failure_set("'%s' is not a metric that can be better or worse; did you mean '%s'?", name,
                suggestion.nearest);
    return NULL;
}

/* A cell that names no measure goes by what it has measured. */
static bool lists_measure(const char *list, const struct result *cell)
{
    const char *measure = member_text(cell->params, "measure");
    size_t length = strlen(measure);
    if (!length)
        return true;
    for (const char *at = list; (at = strstr(at, measure)); at++)
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

bool metric_is_shown(const struct metric *metric, const struct result *cell)
{
    if (strcmp(metric->path, "fast_path_ratio") == 0)
        return *member_text(cell->params, "forward") &&
               !member_is(cell->params, "forward", "stack");
    return *metric->shown_by && lists_measure(metric->shown_by, cell);
}

static const json_t *repeat_value(const struct result *cell, size_t repeat, const char *path)
{
    return member_at(json_object_get(json_array_get(cell->ok, repeat), "metrics"), path);
}

const struct metric *result_headline(const struct result *cell)
{
    for (const struct metric *metric = metrics; metric < metrics + metric_count; metric++)
        if (*metric->headline_of && lists_measure(metric->headline_of, cell))
            for (size_t i = 0; i < json_array_size(cell->ok); i++)
                if (json_is_number(repeat_value(cell, i, metric->path)))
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

const char *result_note(const struct result *cell)
{
    const char *last = result_last_text(cell, "ok", "note");
    const char *typical = last ? member_text(result_typical_record(cell), "note") : "";
    return *typical ? typical : last;
}
