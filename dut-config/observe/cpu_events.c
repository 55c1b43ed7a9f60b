#include "cpu_events.h"

#include <unistd.h>

#include "common/memory.h"
#include "perf_events.h"

static const struct {
    const char *name;
    uint64_t hardware, software;
} kinds[] = {
    {"cpu.cycles", PERF_COUNT_HW_CPU_CYCLES, PERF_COUNT_SW_CPU_CLOCK},
    {"cpu.instructions", PERF_COUNT_HW_INSTRUCTIONS, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu.cache_misses", PERF_COUNT_HW_CACHE_MISSES, PERF_COUNT_SW_PAGE_FAULTS},
};

static struct perf_events events[COUNT_OF(kinds)];
static json_t *counted_threads; /* NULL before the first call */

/* A pinned event is never multiplexed. If it loses its counter it reads as empty. */
static void start(const json_t *threads, bool software)
{
    json_decref(counted_threads);
    counted_threads = json_deep_copy(threads);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        perf_events_close(&events[i]);
        struct perf_event_attr attributes = {
            .type = software ? PERF_TYPE_SOFTWARE : PERF_TYPE_HARDWARE,
            .config = software ? kinds[i].software : kinds[i].hardware,
            .pinned = true,
        };
        perf_events_open(&events[i], attributes, threads);
    }
}

/* A hypervisor may offer counters that never count, so a sum of 0 is left out too. */
static void add_sum(json_t *counters, const char *name, const struct perf_events *each)
{
    uint64_t sum = 0, count;
    for (size_t i = 0; i < each->count; i++) {
        if (read(each->descriptors[i], &count, sizeof count) != sizeof count)
            return;
        sum += count;
    }
    if (sum)
        json_add_count(counters, name, (int64_t)sum);
}

void cpu_events_read(json_t *counters, const json_t *threads, bool software)
{
    if (threads && !json_equal(threads, counted_threads))
        start(threads, software);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        add_sum(counters, kinds[i].name, &events[i]);
}
