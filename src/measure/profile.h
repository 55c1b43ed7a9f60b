/* profile=on: where the DUT's kernel spends its time, from a trial of its own after the timed ones.
 */
#pragma once

#include "measure.h"

/* Adds "profile" to the metrics, and writes the folded stacks to `name` within `folder`. */
bool profile_take(struct measurement *measurement, const char *folder, const char *name);

/* Sends the cell's traffic once more, for the sake of what watches the DUT meanwhile. */
bool measure_again(const struct measurement *measurement, int64_t duration_ns);
