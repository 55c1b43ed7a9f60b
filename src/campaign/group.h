/* Takes the records of one group: its cells, and the routers that they are measured against. */
#pragma once

#include "lab/testbed.h"
#include "plan/plan.h"
#include "results/store/store.h"
#include "survey.h"

struct group_run {
    const struct plan *plan;
    const struct survey *survey;
    const char *folder;
    struct store *store;
    /* Called for each record once it is stored. */
    void (*stored)(void *context, const json_t *record);
    void *context;
};

/* It ends early on Ctrl-C, and fails only if a record cannot be stored. */
bool group_take(const struct group_run *run, const struct group *group, struct testbed *testbed);
