#include "cpu_choice.h"

#include <stdlib.h>

#include "file.h"
#include "memory.h"

#define SYSTEM "/sys/devices/system/"

cpu_set_t cpu_list_parse(const char *text)
{
    cpu_set_t set;
    CPU_ZERO(&set);
    for (char *end; text && *text >= '0' && *text <= '9'; text = end + (*end == ',')) {
        unsigned long first = strtoul(text, &end, 10);
        unsigned long last = *end == '-' ? strtoul(end + 1, &end, 10) : first;
        for (unsigned long cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++)
            CPU_SET(cpu, &set);
    }
    return set;
}

char *cpu_list_format(const cpu_set_t *set)
{
    char *text = format_text("%s", "");
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (!CPU_ISSET(cpu, set))
            continue;
        int first = cpu;
        while (cpu + 1 < CPU_SETSIZE && CPU_ISSET(cpu + 1, set))
            cpu++;
        AUTO_FREE char *before = text;
        text = format_text(cpu > first ? "%s%s%d-%d" : "%s%s%d", before, *before ? "," : "", first,
                           cpu);
    }
    return text;
}

static cpu_set_t siblings_here(int cpu)
{
    AUTO_FREE char *list = file_read_text(SYSTEM "cpu/cpu%d/topology/thread_siblings_list", cpu);
    return cpu_list_parse(list);
}

/* No process starts on an isolated CPU, but it may go there, if its cpuset allows. */
static cpu_set_t find_usable(const cpu_set_t *isolated)
{
    cpu_set_t inherited, usable;
    sched_getaffinity(0, sizeof inherited, &inherited);
    CPU_OR(&usable, &inherited, isolated);
    sched_setaffinity(0, sizeof usable, &usable);
    sched_getaffinity(0, sizeof usable, &usable);
    sched_setaffinity(0, sizeof inherited, &inherited);
    return usable;
}

struct cpu_candidates cpu_candidates_find(int node)
{
    AUTO_FREE char *isolated = file_read_text(SYSTEM "cpu/isolated");
    AUTO_FREE char *near = file_read_text(SYSTEM "node/node%d/cpulist", node);
    struct cpu_candidates candidates = {.isolated = cpu_list_parse(isolated),
                                        .near = cpu_list_parse(near),
                                        .siblings = siblings_here};
    candidates.usable = find_usable(&candidates.isolated);
    return candidates;
}

static int merit(const struct cpu_candidates *candidates, const cpu_set_t *crowded, int cpu)
{
    return 4 * !!CPU_ISSET(cpu, &candidates->near) + 2 * !CPU_ISSET(cpu, crowded) +
           !!CPU_ISSET(cpu, &candidates->isolated);
}

json_t *cpus_choose(struct cpu_candidates candidates, size_t count)
{
    json_t *cpus = json_array();
    cpu_set_t crowded = candidates.siblings(0); /* which does most of the kernel's chores */
    while (json_array_size(cpus) < count && CPU_COUNT(&candidates.usable)) {
        int best = -1;
        for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
            if (CPU_ISSET(cpu, &candidates.usable) &&
                (best < 0 ||
                 merit(&candidates, &crowded, cpu) >= merit(&candidates, &crowded, best)))
                best = cpu;
        CPU_CLR(best, &candidates.usable);
        cpu_set_t siblings = candidates.siblings(best);
        CPU_OR(&crowded, &crowded, &siblings);
        json_array_append_new(cpus, json_integer(best));
    }
    return cpus;
}
