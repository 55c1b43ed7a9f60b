/* Puts the tester's cores and memory on the NUMA node of its ports. A node of -1 is any. */
#pragma once

#include "common/json.h"

/* `wish` is an array of CPUs, or how many to choose. Returns the array of those to use, or NULL. */
json_t *topology_choose_cpus(const json_t *wish, int node, size_t most);

int topology_node_of_cpu(const json_t *cpu);

/* Makes this thread, and those that it starts, take their memory from the node while it has any. */
void topology_prefer(int node);
