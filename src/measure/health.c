#include "health.h"

#include <math.h>

bool health_watch(struct lab *lab)
{
    return agent_tell(&lab->dut, "watch",
                      json_pack("{s:i, s:i, s:b, s:I}", "family", lab->space.family, "cpu",
                                lab->dut_cpu, "own_cpu_only", lab->napi_threads[SIDE_IN] != 0,
                                "period_ns", (json_int_t)HEALTH_PERIOD_NS));
}

json_t *health_collect(struct lab *lab)
{
    return agent_ask(&lab->dut, "watch_end", NULL);
}

static double time_of(const json_t *samples, size_t index)
{
    return json_get_number(json_array_get(samples, index), "t_ns");
}

/* The first sample that was taken at `ns` or later; the last if there is none. */
static size_t first_from(const json_t *samples, double ns)
{
    size_t low = 0, high = json_array_size(samples) - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (time_of(samples, middle) < ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static double core_share(const json_t *first, const json_t *last, const char *name, size_t core)
{
    double moved = json_number_value(json_array_get(json_object_get(last, name), core)) -
                   json_number_value(json_array_get(json_object_get(first, name), core));
    return fmin(1, moved / (json_get_number(last, "t_ns") - json_get_number(first, "t_ns")));
}

static void add_cores(const json_t *first, const json_t *last, struct health *health, json_t *cores)
{
    json_auto_t *idle = json_array(), *softirq = json_array();
    double busy_cores = 0;
    for (size_t core = 0; core < json_array_size(json_object_get(last, "idle_ns")); core++) {
        double share = core_share(first, last, "idle_ns", core);
        health->idle_ratio = fmin(health->idle_ratio, share);
        busy_cores += 1 - share;
        json_array_append_new(idle, json_measured(round(100 * share) / 100));
        json_array_append_new(
            softirq, json_measured(round(100 * core_share(first, last, "softirq_ns", core)) / 100));
    }
    health->busy_ns *= busy_cores;
    if (cores)
        json_object_update_new(cores, json_pack("{s:O, s:O}", "idle", idle, "softirq", softirq));
}

struct health health_between(const json_t *samples, int64_t from_ns, int64_t end_ns, json_t *cores)
{
    struct health health = {NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN, NAN};
    if (json_array_size(samples) < 2)
        return health;
    /* Where the thread was starved, one late sample covers all of the time that it missed. */
    size_t last = first_from(samples, (double)end_ns), first = first_from(samples, (double)from_ns);
    last += !last;
    if (first >= last ||
        (first && time_of(samples, first) > (double)from_ns + HEALTH_PERIOD_NS / 2.0))
        first = (first < last ? first : last) - 1;
    const json_t *opening = json_array_get(samples, first),
                 *closing = json_array_get(samples, last);
    health.busy_ns = (double)(end_ns - from_ns);
    add_cores(opening, closing, &health, cores);
    for (size_t i = first + 1; i <= last; i++) {
        const json_t *sample = json_array_get(samples, i);
        health.delay_ns = fmax(health.delay_ns, json_get_number(sample, "delay_ns"));
        health.conntrack_entries =
            fmax(health.conntrack_entries, json_get_number(sample, "conntrack.entries"));
        health.neighbor_entries =
            fmax(health.neighbor_entries, json_get_number(sample, "neighbor.entries"));
        health.memory_bytes = fmax(health.memory_bytes, json_get_number(sample, "memory_bytes"));
    }
    health.conntrack_limit = json_get_number(closing, "conntrack.limit");
    health.neighbor_limit = json_get_number(closing, "neighbor.limit");
    health.evictions = json_get_number(closing, "conntrack.early_drop") -
                       (double)json_get_count(opening, "conntrack.early_drop");
    return health;
}
