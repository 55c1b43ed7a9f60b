/* A live run: one router, and a record for each setting of the traffic that it got. */
#pragma once

#include "campaign/survey.h"
#include "results/store/store.h"
#include "settings.h"

struct live_run {
    struct settings *settings;
    const char *folder;
    struct store *store;
    bool prints_json; /* also set where there is no terminal to draw on */

    size_t records, bad; /* the latter are invalid, failed or skipped */
    int signal;          /* that ended it, or 0 */
};

/* Sends until the time is up, or a key or a signal ends it. Fails if a record cannot be stored. */
bool live_run(struct live_run *run);
