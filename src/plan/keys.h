/* The table of keys. Parsing, help, validation and the order of cells all come from it. */
#pragma once

#include "key.h"

extern const struct key keys[];
extern const size_t key_count;

static inline bool key_is_group(const struct key *key)
{
    return key->name[strlen(key->name) - 1] == '.';
}

/* Whether it is one of those that "flood." may stand before. */
bool key_describes_traffic(const struct key *key);

/* Fails with the nearest name. */
const struct key *key_find(const char *name);

/* Sets the key's member of `cell`, which may then point into `text`. An empty one sets nothing. */
bool key_apply(const char *name, const char *text, struct cell *cell);

/* Its values, for help. The caller frees it. */
char *key_values(const struct key *key);

/* Checks a value, and adds it to the key's list in a grid. */
bool grid_add(json_t *grid, const char *name, const char *text);
