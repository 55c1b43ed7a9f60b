/* What a reader must know before trusting a campaign's figures. */
#pragma once

#include "results/store/campaign.h"

/* An array of sentences. A second line in one gives its details. */
json_t *campaign_cautions(const struct campaign *campaign, const json_t *contradictions);
