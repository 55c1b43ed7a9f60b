/* Scenarios: Lua files that return a table of keys, or a list of such tables. */
#pragma once

#include <lua.h>

#include "common/json.h"

enum { SCENARIO_GRIDS_MAX = 10000 };

struct scenario {
    char *name, *path;
    char *title;   /* or NULL */
    json_t *grids; /* as plan.h describes them */
};

/* `name` is a shipped scenario or a file. The caller frees the scenario, also on failure. */
bool scenario_load(const char *name, struct scenario *scenario);
void scenario_free(struct scenario *scenario);

/* Adds to a grid the keys of the table on top of the stack, which `source` has made. */
bool scenario_read_keys(lua_State *lua, const char *path, const char *source, json_t *grid);

/* Lua keeps no positions for values, so this is the first line from `first` on that spells the
 * word, or 0. */
int source_line_of(const char *source, const char *word, int first);

/* The names of the shipped scenarios, in order. */
json_t *scenario_names(void);
bool scenario_is_shipped(const char *name);
