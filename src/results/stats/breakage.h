/* Regressions that need no statistics, and so hold at any number of repeats. */
#pragma once

#include "metric.h"
#include "pairing.h"

/* Each gives a sentence, which the caller frees, or NULL if it does not apply. Both cells must
 * have ok repeats. */

/* The candidate ran, but lacks a `metric` that the baseline has, as when no load was without loss.
 */
char *pair_lost_result(struct pair pair, const struct metric *metric);
/* In every repeat, the candidate lost frames that the baseline forwards. */
char *pair_lost_frames(struct pair pair);
