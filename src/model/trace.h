/* Reads what QEMU's plugin wrote of a guest's operations. */
#pragma once

#include "common/channel.h"

/* Empty when all zeros. */
struct trace_profile {
    size_t count;
    uint64_t *addresses; /* of instructions; one may be there twice */
    double *runs;        /* how often each ran in an operation, less that in the harness */
};

/* Averages the operations whose length, less the harness's median, is nearest to `length`. With
 * the median length, that leaves out interrupts and whatever else was unusual. */
bool trace_read(const struct attachment *trace, double length, struct trace_profile *profile);
void trace_profile_free(struct trace_profile *profile);
