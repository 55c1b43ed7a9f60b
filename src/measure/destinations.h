/* Which addresses a cell's frames or lookups have. */
#pragma once

#include "lab/tester.h"
#include "measure.h"
#include "replay/replay.h"

/* Gives the agent the prefixes that `src`, `dst` and `hits` ask for, for each of the cell's
 * streams, unless it has them already. */
bool destinations_load(struct lab *lab, const struct cell *cell, struct agent *agent);
/* Text that is the same for streams with the same prefixes. The caller frees it. */
char *destinations_identity(const struct cell *cell, const struct traffic *traffic);

bool destinations_need_misses(const struct cell *cell);
/* Refuses `hits` below 1 where every address has a route. It has to load the table. */
bool destinations_check(const struct cell *cell);

/* The frames of the measurement's next stream, with no rate or length yet. The same seed gives the
 * same series of streams. */
struct stream_request stream_of(struct measurement *measurement, const struct traffic *traffic);

/* The capture as the cell would send it in `family`; valid until the next call. */
const struct replay *cell_replay(const struct cell *cell, int family);
