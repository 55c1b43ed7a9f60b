/* Which keys matter to a cell, so that one given in vain can be pointed out. */
#pragma once

#include "model/cell.h"

/* Removes from `keys` each member that has an effect on the cell. */
void keep_idle_keys(json_t *keys, const struct cell *cell);
