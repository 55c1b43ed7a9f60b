/* Campaigns in time order, never pooled: each cell's result in each, and where that changed. */
#pragma once

#include "metric.h"
#include "steps.h"

/* One cell in one campaign. */
struct point {
    size_t campaign, cell;  /* their places in the history, and in that campaign */
    const char *status;     /* the cell's; "ok" with a figure of NAN if it lacks the metric */
    struct estimate figure; /* as measured; against a baseline, the ratio to it */
    double steadied, level; /* on an average machine, and the mean of that in its stretch */
    bool is_bound, has_probes;
    struct level repeats; /* none if it has no figure */
};

struct turning {
    size_t point, previous; /* the first after it, and the last before it with a figure */
    double before, after;   /* the levels */
    struct estimate share;  /* after / before - 1 */
    bool is_worse;
    json_t *differences; /* between those two points, as in differences.h */
};

/* A cell through the campaigns; or its ratio to the baseline that it took turns with, from which
 * the machine cancels. */
struct course {
    json_t *keys;                /* that were asked for, and identify it */
    size_t alike;                /* how many cells before it have the same */
    size_t baseline;             /* the place of that course, or NO_BASELINE */
    const struct metric *metric; /* NULL while no campaign has had a result */
    char *cpu;                   /* the DUT's first model */
    bool mixes_cpus, has_zero;
    struct point *points;
    size_t count;
    struct turning *turnings;
    size_t turning_count;
    double noise, detectable; /* as shares; see steps.h */
};

#define NO_BASELINE ((size_t)-1)

struct history {
    json_t *campaigns; /* as from campaigns_find(), each with its "label" too */
    struct course *courses;
    size_t count;
    json_t *shared; /* the keys that all courses have, with the same value */
    double threshold;
};

/* `campaigns` is from campaigns_find(). With no `metric`, each cell goes by its main result. Call
 * history_free() even on failure. */
bool history_read(struct history *history, json_t *campaigns, const struct metric *metric);
void history_free(struct history *history);
