/* Judges one machine from its readings. These are pure functions. */
#pragma once

#include "findings.h"
#include "readings.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"

/* What a machine has, and what the lab wants of it. */
struct inventory {
    const json_t *readings;
    const json_t *ports; /* PCI addresses and interfaces, as a lab file lists them; or NULL */
    cpu_set_t cores;     /* that the lab file lists; empty if any may be used */
    bool is_tester;
};

void inventory_check(const struct inventory *inventory, const char *machine, json_t *findings);

/* hardware.c: what the machine can do. */
void check_cpus(const struct inventory *inventory, const struct check_output *output);
void check_nics(const struct inventory *inventory, const struct check_output *output);
void check_iommu(const struct inventory *inventory, const struct check_output *output);
void check_huge_pages(const struct inventory *inventory, const struct check_output *output);
void check_journal(const struct inventory *inventory, const struct check_output *output);
void check_numa(const struct inventory *inventory, const struct check_output *output);

/* noise.c: what will disturb a measurement. */
void check_governor(const struct inventory *inventory, const struct check_output *output);
void check_boost(const struct inventory *inventory, const struct check_output *output);
void check_irqbalance(const struct inventory *inventory, const struct check_output *output);
void check_isolation(const struct inventory *inventory, const struct check_output *output);
void check_siblings(const struct inventory *inventory, const struct check_output *output);
void check_steal(const struct inventory *inventory, const struct check_output *output);
