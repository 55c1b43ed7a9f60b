/* Fetches what a loaded campaign lacks: the trials and the profile of each cell's typical repeat.
 */
#pragma once

#include "results/campaign.h"

enum { FLAMES_MAX = 100 };

/* An array with an object for each cell, in order of arrival. It may have "trials", a list of
 * [offered_pps, forwarded_pps, loss_ratio, whether it was discarded], and either "flame" (see
 * flame.h) or "flame_error". `paths` are those that the campaign was loaded from. */
json_t *evidence_gather(const struct campaign *campaign, const char *const *paths, size_t count);
