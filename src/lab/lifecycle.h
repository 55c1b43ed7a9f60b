/* Starts and stops one lab, keeping what it safely can from one router to the next. */
#pragma once

#include "lab.h"

/* Starts the agents and sets the router up, unless they stand. The lab has its cores, and has been
 * stopped if lab_must_restart() says so. */
bool lab_make_ready(struct lab *lab, const struct cell *cell);
bool lab_is_booted_for(const struct lab *lab, const struct cell *cell);

/* Text that cells have in common if one start of the lab can serve them all. */
const char *lab_identity(const struct cell *cell);
/* Whether a cell needs a new start after one with `identity`, which may be NULL. */
bool lab_must_restart(const char *identity, const struct cell *cell);

/* After a failure: whether it is the DUT's. If a part of the lab has ended, that becomes the
 * failure. */
bool lab_blame_dut(struct lab *lab);

/* After this, the next start makes a fresh router. Agents in good health stay, if they can restart.
 */
void lab_stop(struct lab *lab);
void lab_free(struct lab *lab);
