/* Reads the DUT's counters, and turns them and the tester's report into a trial. */
#pragma once

#include "trial.h"

/* All absent where the lab has no such agent. */
struct counters {
    struct dut_counters dut, far_ends;
    int64_t steal_ns; /* from the DUT's core, where that is one of this machine's */
};

bool counters_read(const struct measurement *measurement, struct counters *counters);
/* How far they have moved since `before`. */
bool counters_read_moved(const struct measurement *measurement, const struct counters *before,
                         struct counters *moved);

/* NaN without the IP layer's counters. A path with no count of its own carried those of the
 * `passed` frames that the stack did not forward. */
double fast_path_frames(const struct dut_counters *moved, int64_t passed);

struct evidence {
    struct tester_report report;
    struct counters moved;
};

void evidence_free(struct evidence *evidence);

/* Fills in what was measured; the trial has its plan already. */
void trial_evaluate(const struct lab *lab, const struct trial_request *request,
                    const struct evidence *evidence, struct trial *trial);
