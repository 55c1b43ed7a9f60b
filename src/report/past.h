/* What a report shows of time: several campaigns in their order, and trials that never finished. */
#pragma once

#include "results/store/campaign.h"

/* Loads what the report's sections are about: all that the paths name, but of one folder with many
 * campaigns only the newest. `past`, an object, gets "trend" and
 * "unfinished". Call campaign_free() even on failure. */
bool past_load(json_t *past, struct campaign *campaign, const char *const *paths, size_t count);
