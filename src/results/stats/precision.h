/* Which cells of a campaign with precision= need another repeat. */
#pragma once

#include "results/store/campaign.h"

/* With fewer, the spread is too often small by luck. */
enum { PRECISION_REPEATS_MIN = 5 };

/* Sets `wanted`, by the index in the plan, for each cell whose change against its baseline is not
 * yet known within ±`precision`, and for that baseline. A baseline that nothing is compared with
 * goes by its own interval. Cells that repeats can't help are left alone. Returns whether it set
 * any. */
bool precision_unmet(const struct campaign *campaign, double precision, bool *wanted);
