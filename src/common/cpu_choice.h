/* Lists of CPUs, and the choice of those that serve a NIC. */
#pragma once

#include <sched.h>

#include "json.h"

/* Such as "2-5,8". NULL is an empty list. */
cpu_set_t cpu_list_parse(const char *text);
/* The caller frees it. */
char *cpu_list_format(const cpu_set_t *set);

struct cpu_candidates {
    cpu_set_t usable, isolated;
    cpu_set_t near; /* on the NIC's node */
    cpu_set_t (*siblings)(int cpu);
};

/* Those of this machine, for a NIC on `node`, or on any if that is -1. */
struct cpu_candidates cpu_candidates_find(int node);
/* A list of `count` usable ones, or of all that there are. It prefers the NIC's node, then a
 * physical core that neither CPU 0 nor a chosen one is on, then isolation, then a high number. */
json_t *cpus_choose(struct cpu_candidates candidates, size_t count);
