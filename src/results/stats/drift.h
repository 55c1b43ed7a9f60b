/* Between campaigns nothing is paired, so a difference also holds whatever the machine did in the
 * meantime. These allow for that, and docs/compare.md gives the method. */
#pragma once

#include "difference.h"

/* What a record's "host" says; NAN where it says nothing. */
struct host_probes {
    double nop_ns, round_trip_ns;
};

/* The logarithm of the time that such a machine should need for a packet, less a constant. A lookup
 * stays on one CPU, so the round trip has no part in it. NAN if the NOPs were not timed. */
double host_slowness(struct host_probes probes, bool uses_two_cpus);

/* The difference of two cells with positive samples, given how much the machine is expected to have
 * added to the logarithm of each. The means stay as they were measured. */
struct difference drift_with_probes(const struct series *before, const double *before_expected,
                                    const struct series *after, const double *after_expected);

/* For a difference of which only the spread of the repeats tells how the machine moves. */
struct difference drift_without_probes(struct difference difference);
