/* Cells whose records come from several campaigns: two that are compared, or one that pools them.
 */
#pragma once

#include "difference.h"
#include "metric.h"
#include "pairing.h"

/* Whether the two were measured in separate campaigns, by a clock that the machine's state moves.
 */
bool pair_may_drift(struct pair pair);

/* The difference of such a pair, whose ok repeats are `before` and `after`. See drift.h. */
struct difference campaigns_difference(struct pair pair, const struct metric *metric,
                                       const struct series *before, const struct series *after);

/* A sentence if the campaigns that the cell pools differ in its main result, by more than their
 * repeats explain and by more than `threshold`; else NULL. The caller frees it. */
char *result_disagreement(const struct result *cell, double threshold);
