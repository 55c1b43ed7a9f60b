/* Says in a few words what became of the frames that did not come back as they were sent. */
#pragma once

#include "grid.h"
#include "results/store/result.h"

/* Adds columns for the causes of loss and for damaged frames; `cells` has one for each row. */
void add_faults(struct grid *grid, const struct result *cells);
