/* Which kernel symbols take more of the DUT's time in the candidate than in the baseline. */
#pragma once

#include "pairing.h"

/* An array of {"symbol", "baseline", "candidate", "change_ns"}, largest growth first: each side's
 * mean share of the samples, and what that comes to for a packet, or null. It is empty unless both
 * cells were profiled. */
json_t *pair_growth(struct pair pair);
