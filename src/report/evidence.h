/* What has no median, and so comes from each cell's typical repeat: trials, timelines, profiles. */
#pragma once

#include "section.h"

/* A section holds no more, so that a large campaign's page stays quick to write and to open. */
enum { FLAMES_MAX = 100, TIMELINES_MAX = 200 };

/* An array with an object for each cell. It may have "trials", a list of [offered_pps,
 * forwarded_pps, loss_ratio, whether it was discarded]; either "flame" (see flame.h) or
 * "flame_error"; and either "timeline" or "timeline_error". */
json_t *section_evidence(const struct section *section);
