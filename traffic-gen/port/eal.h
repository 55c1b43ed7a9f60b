/* Starts DPDK on the tester's cores, and keeps its clock. */
#pragma once

#include <rte_config.h>

#include "common/json.h"

struct eal_needs {
    const json_t *cpus;
    const json_t *pci_addresses;          /* the only devices that it probes */
    const json_t *devargs;                /* of those that have any, by address */
    const json_t *drivers;                /* of the virtual devices */
    size_t megabytes[RTE_MAX_NUMA_NODES]; /* of huge pages; without devices it uses none */
};

/* It leaves no file behind. The caller becomes lcore 0. It can be tried only once. */
bool eal_start(const struct eal_needs *needs);
bool eal_was_started(void);
void eal_stop(void);

/* The rate of rte_rdtsc(). DPDK may round its own figure to 10 MHz, which would put a paced rate
 * off by as much as 0.25%. */
double eal_ticks_per_s(void);
