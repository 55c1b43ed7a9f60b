#include "catalog.h"

#include <string.h>

#include "common/memory.h"

static const struct metric shared[] = {
    {"forwarded_pps", "forwarded", UNIT_PPS, BETTER_HIGHER, .noun = "the forwarding rate",
     .limiter = "limited_by", .is_charted = true},
    {"offered_pps", "offered", UNIT_PPS, BETTER_HIGHER, .noun = "the offered rate"},
    {"processed_pps", "processed", UNIT_PPS, BETTER_HIGHER, .noun = "the rate of processed frames",
     .limiter = "processed_limited_by",
     .legend = "processed: frames that the DUT took in and forwarded or dropped; CPU/packet is for "
               "each of those."},
    {"forwarded_l2_bps", "bit rate", UNIT_BPS, BETTER_HIGHER, .limiter = "limited_by",
     .legend = "bit rate: of the forwarded frames, without preamble and gap."},
    {"ns_per_packet", "CPU/packet", UNIT_PACKET_NS, BETTER_LOWER,
     .noun = "the DUT's CPU time per packet", .is_charted = true},
    {"cycles_per_packet", "cycles", UNIT_PLAIN, BETTER_LOWER, .noun = "the cycles per packet"},
    {"instructions_per_packet", "retired", UNIT_PLAIN, BETTER_LOWER,
     .noun = "the instructions retired per packet",
     .legend =
         "cycles, retired (instructions), cache misses: for each packet, by the CPU's counters."},
    {"cache_misses_per_packet", "cache misses", UNIT_PLAIN, BETTER_LOWER,
     .noun = "the cache misses per packet"},
    {"route_cache.miss_ratio", "route misses", UNIT_RATIO, BETTER_LOWER,
     .noun = "the route cache's share of misses",
     .legend = "route misses: the share of packets that the kernel's route cache did not hold."},
    {"instructions.p50", "instructions", UNIT_WORK, BETTER_LOWER, .noun = "the instruction count"},
    {"latency_ns.min", "latency min", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p50", "latency p50", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p90", "latency p90", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p99", "latency p99", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.p999", "latency p99.9", UNIT_NS, .better = BETTER_LOWER},
    {"latency_ns.max", "latency max", UNIT_NS, .better = BETTER_LOWER},
    {"hardware_latency_ns.p50", "NIC latency p50", UNIT_NS, BETTER_LOWER,
     .legend = "NIC latency: of probes inside the load, timed by the tester's NICs."},
    {"hardware_latency_ns.p99", "NIC latency p99", UNIT_NS, .better = BETTER_LOWER},
    {"jitter_ns.pdv", "PDV", UNIT_NS, .better = BETTER_LOWER},
    {"hardware_jitter_ns.pdv", "NIC PDV", UNIT_NS, .better = BETTER_LOWER},
    {"tester_latency_ns.p50", "tester's share", UNIT_NS, .better = BETTER_NEITHER},
    {"fast_path_ratio", "fast path", UNIT_RATIO, BETTER_HIGHER,
     .noun = "the fast path's share of the frames", .is_charted = true},
    {"loss_ratio", "loss", UNIT_RATIO, .better = BETTER_LOWER},
};

const struct metric *all_metrics = shared;
size_t metric_count = COUNT_OF(shared);

static struct entry {
    const char *measure;
    const struct view *view;
} * entries;
static size_t entry_count;
static struct view unnamed = {.title = "Results"};

static void add_metric(const struct metric *metric)
{
    static struct metric *all;
    all = reallocate(all, metric_count + 1, sizeof *all);
    memcpy(all, shared, sizeof shared);
    all[metric_count++] = *metric;
    all_metrics = all;
}

static void add_unnamed_column(const struct table_column *column)
{
    static struct table_column *all;
    size_t count = 0;
    for (; all && all[count].path; count++)
        if (strcmp(all[count].path, column->path) == 0)
            return;
    unnamed.columns = all = reallocate(all, count + 2, sizeof *all);
    all[count] = *column;
    all[count + 1] = (struct table_column){0};
}

void catalog_add(const char *measure, const struct view *view)
{
    entries = reallocate(entries, entry_count + 1, sizeof *entries);
    entries[entry_count++] = (struct entry){measure, view};
    for (const struct metric *metric = view->metrics; metric && metric->path; metric++)
        add_metric(metric);
    for (const struct table_column *column = view->columns; column && column->path; column++)
        add_unnamed_column(column);
}

const struct view *view_of(const char *measure)
{
    static const struct view unknown;
    for (size_t i = 0; i < entry_count; i++)
        if (strcmp(entries[i].measure, measure) == 0)
            return entries[i].view;
    return *measure ? &unknown : &unnamed;
}

const struct metric *metric_at(const char *path)
{
    for (const struct metric *metric = all_metrics; metric < all_metrics + metric_count; metric++)
        if (strcmp(metric->path, path) == 0)
            return metric;
    return NULL;
}
