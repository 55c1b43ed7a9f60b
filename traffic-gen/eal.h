/* Starts DPDK on the tester's cores, and keeps its clock. */
#pragma once

#include "common/json.h"

/* It needs no huge pages, probes no device, and leaves no file behind. The caller becomes lcore 0.
 */
bool eal_start(const json_t *cpus);
void eal_stop(void);

/* The rate of rte_rdtsc(). DPDK may round its own figure to 10 MHz, which would put a paced rate
 * off by as much as 0.25%. */
double eal_ticks_per_s(void);
