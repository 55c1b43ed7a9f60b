/* Turns the values that were given for a cell into a whole, checked cell. */
#pragma once

#include "model/cell.h"

/* `own` maps keys to strings. Fills in the defaults, some of which depend on other keys, and
 * refuses what the lab cannot honour. The caller frees the cell, also on failure. */
bool cell_resolve(json_t *own, struct cell *cell);
