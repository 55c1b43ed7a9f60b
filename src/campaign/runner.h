/* Runs a campaign's records, a group after another, into its folder. */
#pragma once

#include "results/store/store.h"
#include "survey.h"

struct campaign_run {
    const struct plan *plan;
    const struct survey *survey;
    const char *folder;
    struct store *store;
    bool print_records;

    size_t planned;       /* records, with those that `precision` has added */
    size_t finished, bad; /* records, with those of an earlier run; `bad` are invalid or failed */
};

/* Leaves out the records that the folder has already, unless they are invalid or failed. It ends
 * early on Ctrl-C, and fails only if a record cannot be stored. */
bool campaign_run(struct campaign_run *run);
