#include "topology.h"

#include <numa.h>
#include <sched.h>

#include "common/file.h"
#include "common/memory.h"

#define CPUS "/sys/devices/system/cpu/"

static int node_of(int cpu)
{
    int node = numa_available() < 0 ? 0 : numa_node_of_cpu(cpu);
    return node < 0 ? 0 : node;
}

int topology_node_of_cpu(const json_t *cpu)
{
    return node_of((int)json_integer_value(cpu));
}

void topology_prefer(int node)
{
    if (node >= 0 && numa_available() >= 0)
        numa_set_preferred(node);
}

/* Adds the CPUs that a file lists, as in "2-5,8". */
static void add_listed(cpu_set_t *set, const char *path)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    struct bitmask *listed = text && *text ? numa_parse_cpustring_all(text) : NULL;
    for (unsigned cpu = 0; listed && cpu < CPU_SETSIZE; cpu++)
        if (numa_bitmask_isbitset(listed, cpu))
            CPU_SET(cpu, set);
    if (listed)
        numa_bitmask_free(listed);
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

struct candidates {
    int node;
    cpu_set_t usable, isolated;
    cpu_set_t crowded; /* they share a physical core with CPU 0 or one that has been chosen */
};

static void crowd_siblings(struct candidates *candidates, int cpu)
{
    AUTO_FREE char *path = format_text(CPUS "cpu%d/topology/thread_siblings_list", cpu);
    add_listed(&candidates->crowded, path);
}

static int merit(const struct candidates *candidates, int cpu)
{
    return 4 * (candidates->node < 0 || node_of(cpu) == candidates->node) +
           2 * !CPU_ISSET(cpu, &candidates->crowded) + !!CPU_ISSET(cpu, &candidates->isolated);
}

static int take_best(struct candidates *candidates)
{
    int best = -1;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &candidates->usable) &&
            (best < 0 || merit(candidates, cpu) >= merit(candidates, best)))
            best = cpu;
    CPU_CLR(best, &candidates->usable);
    crowd_siblings(candidates, best);
    return best;
}

static bool choose(size_t count, int node, json_t *cpus)
{
    struct candidates candidates = {.node = node};
    add_listed(&candidates.isolated, CPUS "isolated");
    candidates.usable = find_usable(&candidates.isolated);
    if ((size_t)CPU_COUNT(&candidates.usable) < count)
        return fail("the tester needs %zu CPUs, and may use only %d", count,
                    CPU_COUNT(&candidates.usable));
    crowd_siblings(&candidates, 0); /* which does most of the kernel's chores */
    while (json_array_size(cpus) < count)
        json_array_append_new(cpus, json_integer(take_best(&candidates)));
    return true;
}

static bool copy_listed(const json_t *wish, json_t *cpus)
{
    for (size_t i = 0; i < json_array_size(wish); i++) {
        json_t *cpu = json_array_get(wish, i);
        if (!json_is_integer(cpu) || (uint64_t)json_integer_value(cpu) >= CPU_SETSIZE)
            return fail("a CPU is a number from 0 to %d", CPU_SETSIZE - 1);
        json_array_append(cpus, cpu);
    }
    return true;
}

json_t *topology_choose_cpus(const json_t *wish, int node, size_t most)
{
    size_t count = json_is_array(wish) ? json_array_size(wish) : (size_t)json_integer_value(wish);
    json_auto_t *cpus = json_array();
    bool chosen = (count - 1 < most || fail("a tester has 1 to %zu cores", most)) &&
                  (json_is_array(wish) ? copy_listed(wish, cpus) : choose(count, node, cpus));
    return chosen ? json_incref(cpus) : NULL;
}
