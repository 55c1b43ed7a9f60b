/* How a trial in progress stands, as the tester tells it once a second. */
#pragma once

#include "common/clock.h"
#include "tester_report.h"

#define READING_PERIOD_NS SECOND_NS

/* Counts are from the trial's start, and of the first port on which the stream returns. */
struct stream_reading {
    int64_t sent, unrouted, refused; /* as in a report */
    int64_t received, corrupted;
    int64_t lost;          /* without the frames that may still be on their way */
    double p50_ns, p99_ns; /* the latency since the reading before; NaN if no frame was timed */
};

struct reading {
    int64_t elapsed_ns;
    size_t stream_count, port_count; /* no ports, unless they were asked for */
    struct stream_reading streams[TRIAL_STREAMS];
    int64_t missed[LAB_PORTS_MAX];
};

struct reading reading_decode(const json_t *message);
