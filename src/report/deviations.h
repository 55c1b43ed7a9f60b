/* Where a campaign departs from RFC 2544, judged by its records and not by its scenario. */
#pragma once

#include "results/store/campaign.h"

/* Whether every title begins with "RFC 2544", which asks for the standard's form of report. */
bool campaign_is_rfc2544(const struct campaign *campaign);

/* An array of [the standard's section, a sentence]. */
json_t *campaign_deviations(const struct campaign *campaign);
