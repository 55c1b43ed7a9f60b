/* Judges one machine from its readings. These are pure functions. */
#pragma once

#include "findings.h"
#include "readings.h"

#define CPU_FOLDER "/sys/devices/system/cpu/"

struct patient {
    const json_t *readings;
    const json_t *ports; /* PCI addresses and interfaces, as a lab file lists them; or NULL */
    cpu_set_t cores;     /* that the lab file lists; empty if any may be used */
    bool is_tester;
};

void patient_examine(const struct patient *patient, const char *machine, json_t *findings);

/* hardware.c: what the machine can do. */
void check_cpus(const struct patient *patient, const struct chart *chart);
void check_nics(const struct patient *patient, const struct chart *chart);
void check_iommu(const struct patient *patient, const struct chart *chart);
void check_huge_pages(const struct patient *patient, const struct chart *chart);
void check_journal(const struct patient *patient, const struct chart *chart);
void check_numa(const struct patient *patient, const struct chart *chart);

/* noise.c: what will disturb a measurement. */
void check_governor(const struct patient *patient, const struct chart *chart);
void check_boost(const struct patient *patient, const struct chart *chart);
void check_irqbalance(const struct patient *patient, const struct chart *chart);
void check_isolation(const struct patient *patient, const struct chart *chart);
void check_siblings(const struct patient *patient, const struct chart *chart);
void check_steal(const struct patient *patient, const struct chart *chart);
