/* A campaign's cells. A grid maps keys to lists of values and stands for their product, in which
 * the first key varies slowest; a plan is one grid after another. */
#pragma once

#include "model/cell.h"

enum { PLAN_CELLS_MAX = 100000 };

struct plan {
    char *name;  /* the scenario's, or NULL */
    char *path;  /* of its file, or NULL */
    char *title; /* or NULL */
    json_t *grids;
    json_t *overrides; /* the grid that the command line gave */
    size_t cell_count;
};

/* From the words of a command line: at most one scenario, and KEY=VALUE words that override it. */
bool plan_build(const char *const *words, size_t count, struct plan *plan);
void plan_free(struct plan *plan);

/* The caller frees the cell, also on failure. */
bool plan_cell(const struct plan *plan, size_t index, struct cell *cell);
