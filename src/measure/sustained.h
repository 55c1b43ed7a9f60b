/* The rate that a DUT could keep up. Its queues and token buckets let more frames through in any
 * one trial than that; the slots of the trial's timeline tell how many. */
#pragma once

#include "model/tester_report.h"

struct slot {
    double sent;     /* with a route */
    double returned; /* of those, at any time */
    double arrived;  /* during this slot, whenever they were sent */
};

/* Rates are in frames a slot. All are NaN unless the DUT fell further behind until the end. */
struct overload {
    double rate;    /* of the arrivals, since it began to */
    double plateau; /* the same at its most: leaving out stalls, and rounded up */
    double credit;  /* the frames beyond `rate` that passed before then */
    double surge;   /* how many times `rate` they passed at, if chance cannot explain it; or 1 */
    double backlog; /* the frames that stood in a queue all through the last slots */
};

/* Adds a stream's counts, from slot `from` of the trial, to each of `count` slots. */
void slots_add(struct slot *slots, size_t count, size_t from, const struct stream_report *stream,
               const struct return_report *back);

/* The first `lead_in` slots count for no rate. */
struct overload overload_find(const struct slot *slots, size_t count, size_t lead_in);

/* How many of the `received` frames the DUT would forward in any other `length` slots. */
double sustained_frames(const struct overload *overload, double received, double length);

/* `limit`, unless `frames` are within a rounding error of it, or fewer. */
double frames_limited(double frames, double limit);
