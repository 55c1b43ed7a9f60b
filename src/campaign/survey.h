/* Looks at every cell of a plan before anything is touched. */
#pragma once

#include "lab/rights.h"
#include "plan/plan.h"
#include "schedule.h"

enum { CAMPAIGN_RECORDS_MAX = 1000000 };

struct survey {
    struct schedule schedule;
    struct cell_outline *outlines; /* one for each cell */
    double memory_bytes;           /* for the routers of a group */
    struct shard shard;
    double precision; /* the finest that a cell asks for, with that cell's time limit; or 0 */
    int64_t time_limit_ns;
    json_t *inputs;  /* a digest of each file that the plan names, by path */
    json_t *varying; /* the keys that tell the cells apart, as an object's keys */
    json_t *idle;    /* the command line's keys that have no effect on any cell, likewise */
    /* For each identity, its first cell: of the DUT's settings, and of tables with hits below 1. */
    json_t *settings, *tables_to_miss;
    enum right rights; /* that any cell needs; 0 if none takes root */
};

/* Fails for the first cell that makes no sense. The caller frees the survey either way. */
bool survey_plan(const struct plan *plan, struct shard shard, struct survey *survey);
void survey_free(struct survey *survey);

/* Roughly how long these steps of the plan take. */
double survey_seconds(const struct survey *survey, const struct schedule *steps);

/* The checks that cost more: those that ask the kernel, or load a table. Each is made once. */
bool survey_try_settings(const struct survey *survey, const struct plan *plan);

/* Fails if a file that the cell reads has changed since the survey. */
bool survey_inputs_unchanged(const struct survey *survey, const struct cell *cell);

/* "routes=view4:1k src=random". The caller frees it. */
char *survey_label(const struct survey *survey, const struct cell *cell);
