/* A load that is held until the measurement's watcher ends it, as `fwdlab live` sends. */
#pragma once

#include "watch.h"

/* Takes the place of measurement_take(), for a cell of measure=load or measure=flood. It sends for
 * `limit_ns` at most, never twice, and a flood lasts all of that time. */
bool measurement_hold(struct measurement *measurement, int64_t limit_ns);
