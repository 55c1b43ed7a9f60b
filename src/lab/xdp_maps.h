/* The keys "xdp_map.NAME": the entries of the maps of the user's own XDP program. */
#pragma once

#include "lab.h"

/* Reads the files as far as that needs no program. */
bool xdp_maps_check(const struct cell *cell, bool has_maps);

/* `program` is the agent's reply to "xdp", whose "maps" say how each is laid out. They are replaced
 * by what the record says: the "lines" and "entries" of each map that was filled. */
bool xdp_maps_fill(struct lab *lab, const struct cell *cell, json_t *program);
