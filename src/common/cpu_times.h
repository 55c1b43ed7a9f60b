/* The CPUs' lines of /proc/stat. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { ALL_CPUS = -1 };

/* Since the boot, in steps of 10 ms. */
struct cpu_times {
    int cpu;         /* or ALL_CPUS */
    int64_t idle_ns; /* with iowait */
    int64_t softirq_ns, steal_ns, total_ns;
};

/* The file's text, which the caller frees; or NULL. */
char *cpu_times_read(void);

/* Parses the next CPU's line, and moves `*text` past it. `*text` may be NULL. */
bool cpu_times_next(const char **text, struct cpu_times *times);
/* False, with all zeros, for a CPU that is not online. */
bool cpu_times_find(const char *text, int cpu, struct cpu_times *times);
