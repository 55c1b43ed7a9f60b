#include "cpu_clock.h"

#include <unistd.h>

#include "common/clock.h"
#include "common/cpu_times.h"
#include "common/memory.h"
#include "link/tasks.h"

/* A tickless kernel times its idle periods, where the busy columns are only samples. */
int64_t cpu_clock_busy_ns(const json_t *threads)
{
    int64_t run_ns;
    if (tasks_run_time(threads, &run_ns))
        return run_ns;
    AUTO_FREE char *text = cpu_times_read();
    struct cpu_times times;
    cpu_times_find(text, ALL_CPUS, &times);
    return now_ns() * sysconf(_SC_NPROCESSORS_ONLN) - times.idle_ns;
}

static json_t *core_json(int64_t idle_ns, int64_t softirq_ns)
{
    return json_pack("{s:I, s:I}", "idle_ns", (json_int_t)idle_ns, "softirq_ns",
                     (json_int_t)softirq_ns);
}

json_t *cpu_clock_cores(const json_t *threads)
{
    int64_t run_ns;
    if (tasks_run_time(threads, &run_ns))
        return json_pack("[o]", core_json(now_ns() - run_ns, run_ns));
    json_t *cores = json_array();
    AUTO_FREE char *text = cpu_times_read();
    struct cpu_times times;
    for (const char *next = text; cpu_times_next(&next, &times);)
        if (times.cpu != ALL_CPUS)
            json_array_append_new(cores, core_json(times.idle_ns, times.softirq_ns));
    return cores;
}
