#include "checks.h"

#include "common/memory.h"

static const struct {
    const char *name;
    void (*run)(const struct inventory *inventory, const struct check_output *output);
    bool is_for_tester;
} checks[] = {
    {"cpus", check_cpus, false},
    {"nics", check_nics, false},
    {"iommu", check_iommu, true},
    {"huge-pages", check_huge_pages, true},
    {"journal", check_journal, true},
    {"numa", check_numa, false},
    {"governor", check_governor, false},
    {"boost", check_boost, false},
    {"irqbalance", check_irqbalance, false},
    {"isolation", check_isolation, false},
    {"siblings", check_siblings, false},
    {"steal", check_steal, false},
};

void inventory_check(const struct inventory *inventory, const char *machine, json_t *findings)
{
    for (size_t i = 0; i < COUNT_OF(checks); i++)
        if (inventory->is_tester || !checks[i].is_for_tester)
            checks[i].run(inventory, &(struct check_output){findings, machine, checks[i].name});
}
