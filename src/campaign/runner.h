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

/* Fails where new records would not be of the same cells as those that the folder has. */
bool campaign_can_resume(const struct campaign_run *run);

/* Leaves out the records that the folder has already, unless they are invalid or failed. It ends
 * early on Ctrl-C, and fails only if a record cannot be stored. */
bool campaign_run(struct campaign_run *run);
