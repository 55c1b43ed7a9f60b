/* Works out which cells can share a router, which can stand side by side, and what they cost. */
#pragma once

#include "model/cell.h"
#include "schedule.h"

/* What the cells so far have been given; each starts as an empty object. */
struct outliner {
    json_t *baselines, *boots, *routers, *waves;
    json_t *tracking; /* whether each ruleset uses conntrack */
};

struct outliner outliner_make(void);
void outliner_free(struct outliner *outliner);

/* Fills outlines[cell->index], for one cell after another. */
void outline_cell(struct outliner *outliner, const struct cell *cell,
                  struct cell_outline *outlines);

/* What the routers of a group may take together: half of this machine's or its cgroup's memory. */
double outline_memory_bytes(void);
