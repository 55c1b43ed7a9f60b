#include "topology.h"

#include <numa.h>

#include "common/cpu_choice.h"
#include "common/fail.h"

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

static bool choose(size_t count, int node, json_t *cpus)
{
    json_auto_t *chosen = cpus_choose(cpu_candidates_find(node), count);
    json_array_extend(cpus, chosen);
    return json_array_size(cpus) == count ||
           fail("the tester needs %zu CPUs, and may use only %zu", count, json_array_size(cpus));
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
