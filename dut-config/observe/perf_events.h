/* Opens one perf event wherever the DUT forwards. */
#pragma once

#include <linux/perf_event.h>

#include "common/json.h"

/* Empty when all zeros. */
struct perf_events {
    int *descriptors;
    size_t count;
};

/* For each of `threads`, or for each CPU if all of those are 0. A failure leaves errno set, and
 * `events` empty. */
bool perf_events_open(struct perf_events *events, struct perf_event_attr attributes,
                      const json_t *threads);
void perf_events_close(struct perf_events *events);
