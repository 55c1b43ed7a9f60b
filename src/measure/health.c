#include "health.h"

#include <math.h>

bool health_watch(struct lab *lab)
{
    return agent_tell(&lab->dut, "watch",
                      json_pack("{s:i, s:i, s:[i, i], s:I}", "family", lab->space.family, "cpu",
                                lab->dut_cpu, "threads", lab->napi_threads[SIDE_IN],
                                lab->napi_threads[SIDE_OUT], "period_ns",
                                (json_int_t)HEALTH_PERIOD_NS));
}

bool health_collect(struct lab *lab, struct health_samples *samples)
{
    json_auto_t *reply = agent_ask(&lab->dut, "watch_end", NULL);
    *samples = health_samples_decode(reply);
    return reply;
}

/* The first sample that was taken at `ns` or later; the last if there is none. */
static size_t first_from(const struct health_samples *all, double ns)
{
    size_t low = 0, high = all->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (all->samples[middle].t_ns < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double share_between(double first_ns, double last_ns, double length_ns)
{
    return fmax(0, fmin(1, (last_ns - first_ns) / length_ns));
}

static void add_cores(const struct health_sample *first, const struct health_sample *last,
                      size_t count, struct health *health, json_t *cores)
{
    json_auto_t *idle = json_array(), *softirq = json_array();
    double busy_cores = count ? 0 : NAN, length_ns = last->t_ns - first->t_ns;
    for (size_t i = 0; i < count; i++) {
        double share = share_between(first->cores[i].idle_ns, last->cores[i].idle_ns, length_ns);
        health->idle_ratio = fmin(health->idle_ratio, share);
        busy_cores += 1 - share;
        json_array_append_new(idle, json_measured(round(100 * share) / 100));
        share = share_between(first->cores[i].softirq_ns, last->cores[i].softirq_ns, length_ns);
        json_array_append_new(softirq, json_measured(round(100 * share) / 100));
    }
    health->busy_ns *= busy_cores;
    if (cores)
        json_object_update_new(cores, json_pack("{s:O, s:O}", "idle", idle, "softirq", softirq));
}

struct health health_between(const struct health_samples *all, int64_t from_ns, int64_t end_ns,
                             json_t *cores)
{
    struct health health = {
        NAN, NAN, NAN, NAN, NAN,
        NAN, NAN, NAN, NAN, route_cache_of(dut_counters_decode(NULL).route_cache)};
    if (all->count < 2)
        return health;
    /* Where the thread was starved, one late sample covers all of the time that it missed. */
    size_t last = first_from(all, (double)end_ns), first = first_from(all, (double)from_ns);
    last += !last;
    if (first >= last ||
        (first && all->samples[first].t_ns > (double)from_ns + HEALTH_PERIOD_NS / 2.0))
        first = (first < last ? first : last) - 1;
    const struct health_sample *start = &all->samples[first], *end = &all->samples[last];
    health.busy_ns = (double)(end_ns - from_ns);
    add_cores(start, end, all->core_count, &health, cores);
    health.route_cache = route_cache_of(route_cache_moved(start->route_cache, end->route_cache));
    for (const struct health_sample *sample = start + 1; sample <= end; sample++) {
        health.route_cache.entries = fmax(health.route_cache.entries, sample->route_cache.entries);
        health.delay_ns = fmax(health.delay_ns, sample->delay_ns);
        health.conntrack_entries = fmax(health.conntrack_entries, sample->conntrack.entries);
        health.neighbor_entries = fmax(health.neighbor_entries, sample->neighbor.entries);
        health.memory_bytes = fmax(health.memory_bytes, sample->memory_bytes);
    }
    health.conntrack_limit = end->conntrack.limit;
    health.neighbor_limit = end->neighbor.limit;
    /* An empty table is not asked for its counts. */
    health.evictions = end->conntrack.early_drop - fmax(0, start->conntrack.early_drop);
    return health;
}
