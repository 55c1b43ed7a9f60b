/* Tells campaigns apart, for the readers that must not pool them. */
#pragma once

#include "campaign.h"

/* Each path is a campaign, a folder of shards, or a folder of either. Folders are shards of one
 * campaign if they have the same plan and no cell and repeat in common.
 *
 * Returns an array with an object for each campaign, oldest first: its "name", its "paths", and
 * when it "started" ("" if unknown). NULL on failure. */
json_t *campaigns_find(const char *const *paths, size_t count);

/* Loads one of those. Call campaign_free() even on failure. */
bool campaign_load_found(struct campaign *campaign, const json_t *found);

/* The label that all its cells have, or "". */
const char *campaign_label(const struct campaign *campaign);
