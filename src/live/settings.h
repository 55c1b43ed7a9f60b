/* What a live run sends: the command line's keys, and what has been changed since. */
#pragma once

#include "plan/plan.h"

struct settings {
    json_t *grid; /* with the flood's keys also while there is none */
    bool floods;
    struct cell cell;
    int64_t limit_ns; /* of the whole run */
    int mtu;          /* that the router's links have */
    double link_bps;  /* 0 where they have no speed */
};

/* Refuses a plan that is not one load or flood. Call settings_free() even on failure. */
bool settings_make(struct settings *settings, const struct plan *plan);
void settings_free(struct settings *settings);

/* These change nothing if they fail. Only the keys of the traffic can be set; one of the flood
 * starts it. */
bool settings_set(struct settings *settings, const char *name, const char *value);
bool settings_flood(struct settings *settings, bool floods);
/* A link's speed is known only once its ports are open. */
bool settings_fit_link(struct settings *settings, double link_bps);
