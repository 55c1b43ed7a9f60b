/* Starts DPDK on one core, and keeps its clock. */
#pragma once

#include <stdbool.h>

/* It needs no huge pages, probes no device, and leaves no file behind. */
bool eal_start(int cpu);
void eal_stop(void);

/* The rate of rte_rdtsc(). DPDK may round its own figure to 10 MHz, which would put a paced rate
 * off by as much as 0.25%. */
double eal_ticks_per_s(void);
