#include "flood_timeline.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>
#include <math.h>

#include "common/memory.h"
#include "sustained.h"

#define RECOVERED_SHARE 0.99
enum { SLOTS_IN_A_ROW = HEALTH_PERIOD_NS / FLOOD_SLOT_NS, ROWS_FOR_A_COST = 3 };

double flood_sent(const struct flood_timeline *flood, int stream, struct span span)
{
    return timeline_sum(&flood->report->streams[stream].routed_timeline, span.from, span.end);
}

double flood_received(const struct flood_timeline *flood, int stream, struct span span)
{
    const struct return_report *back = flood->report->streams[stream].returns;
    return flood->receives ? timeline_sum(&back->by_sending, span.from, span.end) : NAN;
}

static double all_received(const struct flood_timeline *flood, struct span span)
{
    return flood_received(flood, STREAM_VALID, span) + flood_received(flood, STREAM_FLOOD, span);
}

double flood_offered(const struct flood_timeline *flood, struct span span)
{
    double frames = 0;
    for (int i = STREAM_VALID; i <= STREAM_FLOOD; i++)
        frames += flood_sent(flood, i, span) +
                  timeline_sum(&flood->report->streams[i].unrouted_timeline, span.from, span.end);
    return frames;
}

double flood_sustained(const struct flood_timeline *flood, struct span span)
{
    size_t count = (size_t)(span.end - span.from);
    AUTO_FREE struct slot *slots = allocate(count, sizeof *slots);
    for (int i = STREAM_VALID; i <= STREAM_FLOOD; i++)
        slots_add(slots, count, (size_t)span.from, &flood->report->streams[i],
                  flood->report->streams[i].returns);
    struct overload overload = overload_find(slots, count, 0);
    return sustained_frames(&overload, all_received(flood, span), (double)count);
}

double flood_survival(const struct flood_timeline *flood, struct span span)
{
    double share =
        flood_received(flood, STREAM_VALID, span) / flood_sent(flood, STREAM_VALID, span);
    return share > 1 ? 1 : share; /* with no router, frames that have no route come back too */
}

static struct health health_in(const struct flood_timeline *flood, struct span span, json_t *cores)
{
    return health_between(&flood->samples, span.from * FLOOD_SLOT_NS, span.end * FLOOD_SLOT_NS,
                          cores);
}

struct health flood_health(const struct flood_timeline *flood, struct span span)
{
    return health_in(flood, span, NULL);
}

static struct span row_from(int64_t slot)
{
    return (struct span){slot, slot + SLOTS_IN_A_ROW};
}

double flood_recovery_ms(const struct flood_timeline *flood)
{
    double goal =
        RECOVERED_SHARE * fmin(1, flood_survival(flood, (struct span){0, flood->flood_from}));
    for (int64_t slot = flood->flood_end; slot + SLOTS_IN_A_ROW <= flood->end; slot++)
        if (!(flood_survival(flood, row_from(slot)) < goal) &&
            flood_survival(flood, (struct span){slot, flood->end}) >= goal)
            return (double)((slot - flood->flood_end) * FLOOD_SLOT_NS) / 1e6;
    return NAN;
}

double flood_eviction_ns(const struct flood_timeline *flood)
{
    int64_t full = flood->flood_from;
    while (full < flood->flood_end && !(flood_health(flood, row_from(full)).evictions > 0))
        full += SLOTS_IN_A_ROW;
    const struct span spans[2] = {{flood->flood_from, full},
                                  {full + SLOTS_IN_A_ROW, flood->flood_end}};
    double ns[2];
    for (size_t i = 0; i < 2; i++) {
        if (spans[i].end - spans[i].from < ROWS_FOR_A_COST * SLOTS_IN_A_ROW)
            return NAN;
        ns[i] = flood_health(flood, spans[i]).busy_ns / all_received(flood, spans[i]);
    }
    return ns[1] - ns[0];
}

/* Over the worst wake of each row of the flood. */
json_t *flood_userland_delays(const struct flood_timeline *flood)
{
    size_t count = (size_t)(flood->flood_end - flood->flood_from) / SLOTS_IN_A_ROW;
    AUTO_FREE double *delays = allocate(count, sizeof *delays);
    for (size_t i = 0; i < count; i++)
        delays[i] =
            flood_health(flood, row_from(flood->flood_from + (int64_t)i * SLOTS_IN_A_ROW)).delay_ns;
    if (isnan(delays[0]))
        return json_null();
    gsl_sort(delays, 1, count);
    return json_pack("{s:o, s:o, s:o}", "p50",
                     json_rounded(gsl_stats_median_from_sorted_data(delays, 1, count)), "p99",
                     json_rounded(gsl_stats_quantile_from_sorted_data(delays, 1, count, 0.99)),
                     "max", json_rounded(delays[count - 1]));
}

static double arrived(const struct flood_timeline *flood, struct span span)
{
    double frames = flood->receives ? 0 : NAN;
    for (int i = STREAM_VALID; i <= STREAM_FLOOD; i++)
        frames += timeline_sum(&flood->report->streams[i].returns->by_arrival, span.from, span.end);
    return frames;
}

static json_t *row_json(const struct flood_timeline *flood, struct span span)
{
    const double seconds = HEALTH_PERIOD_NS / 1e9;
    json_t *row =
        json_pack("{s:I, s:s, s:o, s:o, s:o, s:n, s:n}", "t_ms",
                  (json_int_t)(span.from * FLOOD_SLOT_NS / MILLISECOND_NS), "phase",
                  span.from < flood->flood_from  ? "before"
                  : span.from < flood->flood_end ? "flood"
                                                 : "after",
                  "offered_pps", json_rounded(flood_offered(flood, span) / seconds),
                  "forwarded_pps", json_rounded(arrived(flood, span) / seconds), "valid_survival",
                  json_measured(round(1e4 * flood_survival(flood, span)) / 1e4), "idle", "softirq");
    struct health health = health_in(flood, span, row);
    json_object_update_new(row, json_pack("{s:o, s:o, s:o, s:o}", "userland_delay_ns",
                                          json_rounded(health.delay_ns), "conntrack_entries",
                                          json_rounded(health.conntrack_entries),
                                          "neighbor_entries", json_rounded(health.neighbor_entries),
                                          "memory_bytes", json_rounded(health.memory_bytes)));
    if (!isnan(health.route_cache.entries))
        json_object_set_new(row, "route_cache", route_cache_json(&health.route_cache));
    return row;
}

json_t *flood_rows(const struct flood_timeline *flood)
{
    json_t *rows = json_array();
    for (int64_t from = 0; from < flood->end; from += SLOTS_IN_A_ROW)
        json_array_append_new(rows, row_json(flood, row_from(from)));
    return rows;
}
