/* Turns a change of a rate or a time into the cost of one packet or lookup. */
#pragma once

#include "results/stats/comparison.h"

/* What a change by `share` adds to each packet or lookup, in nanoseconds or in instructions. NAN
 * where that has no meaning: beside a lower bound, or for a rate that a set load decided. */
double finding_cost(const struct finding *finding, double share);
