/* Reads the DUT's counters, and turns them and the tester's report into a trial. */
#pragma once

#include "trial.h"

/* Either is NULL where the lab has no such agent. */
struct counters {
    json_t *dut, *far_ends;
    int64_t stolen_ns; /* from the DUT's core, where that is one of this machine's */
};

bool counters_read(struct lab *lab, struct counters *counters);
/* How far they have moved since `before`. */
bool counters_read_moved(struct lab *lab, const struct counters *before, struct counters *moved);
void counters_free(struct counters *counters);

/* By the moves of the DUT's counters, or NaN without them. A path with no count of its own carried
 * those of the `passed` frames that the stack did not forward. */
double fast_path_ratio(const json_t *dut, int64_t passed);

/* Fills in what was measured; the trial has its plan already. */
void trial_evaluate(const struct lab *lab, const json_t *report, const struct counters *moved,
                    struct trial *trial);
