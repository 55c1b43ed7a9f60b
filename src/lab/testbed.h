/* The labs that stand side by side, on CPUs that they all share. */
#pragma once

#include "lifecycle.h"

enum { TESTBED_LABS_MAX = 32 };

/* Empty when all zeros. */
struct testbed {
    const struct lab_kind *kind;
    struct core_wish wish;
    struct cores cores;
    struct lab *labs[TESTBED_LABS_MAX];
    size_t count;
    unsigned repeat; /* that their routers were set up for */
};

/* Takes the CPUs that the cell needs, waiting for any other run of fwdlab that has them. They are
 * this run's until testbed_release(). Fails if a stop is requested meanwhile. */
bool testbed_reserve(struct testbed *testbed, const struct cell *cell);
void testbed_release(struct testbed *testbed);

/* Makes labs[I] the lab for cells[I], and takes the others down. What can safely serve again is
 * kept; the rest waits for lab_make_ready(). */
void testbed_arrange(struct testbed *testbed, const struct cell *const *cells, size_t count,
                     unsigned repeat);

void testbed_free(struct testbed *testbed);
