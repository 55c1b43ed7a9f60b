#include "cpu_times.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "clock.h"
#include "file.h"

/* The columns after these repeat time that these have counted. */
enum { USER, NICE, SYSTEM, IDLE, IOWAIT, IRQ, SOFTIRQ, STEAL, COLUMNS };

char *cpu_times_read(void)
{
    return file_read_text("/proc/stat");
}

bool cpu_times_next(const char **text, struct cpu_times *times)
{
    *times = (struct cpu_times){0};
    if (!*text || strncmp(*text, "cpu", strlen("cpu")) != 0)
        return false;
    char *next = (char *)*text + strlen("cpu");
    times->cpu = isdigit((unsigned char)*next) ? (int)strtol(next, &next, 10) : ALL_CPUS;
    uint64_t ns[COLUMNS], total_ns = 0, tick_ns = (uint64_t)(SECOND_NS / sysconf(_SC_CLK_TCK));
    for (size_t i = 0; i < COLUMNS; i++)
        total_ns += ns[i] = strtoull(next, &next, 10) * tick_ns;
    times->idle_ns = (int64_t)(ns[IDLE] + ns[IOWAIT]);
    times->softirq_ns = (int64_t)ns[SOFTIRQ];
    times->steal_ns = (int64_t)ns[STEAL];
    times->total_ns = (int64_t)total_ns;
    next = strchr(next, '\n');
    *text = next ? next + 1 : NULL;
    return true;
}

bool cpu_times_find(const char *text, int cpu, struct cpu_times *times)
{
    while (cpu_times_next(&text, times))
        if (times->cpu == cpu)
            return true;
    return false;
}
