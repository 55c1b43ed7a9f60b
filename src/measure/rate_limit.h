/* A token bucket can outlast a short or a light trial, which then loses nothing. So the rate that a
 * policer or a shaper allowed in one trial bounds the measurement's others at that load or less. */
#pragma once

#include "trial.h"

/* Learns the limit from a trial that shows one, and holds any other to it. */
void rate_limit_apply(struct rate_limit *limit, struct trial *trial);

/* For a trial that is known to have met a limit. */
struct rate_limit rate_limit_of(const struct trial *trial);
