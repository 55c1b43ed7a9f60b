/* How a measurement shares the time with the others of its group, so that all meet the same state
 * of the machine: cut into a slice for each round or, where trials must be unbroken, a trial each.
 */
#pragma once

#include "measure.h"

struct slicing {
    unsigned count; /* 1 leaves the time unbroken */
    int64_t slice_ns;
    int64_t lead_in_ns; /* uncounted, before each: it wakes the router and fills its ring */
};

struct slicing slicing_of(const struct measurement *measurement);

/* Takes one slice, and adds each of its results to `values` under the metric's path. A slice that
 * was spoiled adds none. It fails where an agent does. */
typedef bool take_slice(void *context, const struct slicing *slicing, json_t *values);

/* Takes `count` good slices, or gives up after twice as many rounds, and keeps their results for
 * the record. `*good` is how many it got. */
bool slices_take(struct measurement *measurement, take_slice *take, void *context, unsigned *good);

/* Lets the others have a turn before a trial at `rate_pps`. If one did, this router gets its
 * warm-up again, since its caches have gone cold and its next hop may have expired. */
bool trial_await_turn(struct measurement *measurement, double rate_pps);
