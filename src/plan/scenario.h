/* Scenarios: Lua files that return a table of keys, or a list of such tables. */
#pragma once

#include "plan.h"

enum { SCENARIO_GRIDS_MAX = 10000 };

/* `name` is a shipped scenario or a file. Sets the plan's name and title, and adds its grids. */
bool scenario_load(const char *name, struct plan *plan);

/* The names of the shipped scenarios, in order. */
json_t *scenario_names(void);
