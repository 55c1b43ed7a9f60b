/* Zero-loss rates that the campaign's other trials speak against. Where one trial decides a load,
 * as in RFC 2544, one stall of the machine sends the rest of the search below it. */
#pragma once

#include "results/store/campaign.h"

/* A new object, for contradiction_of(). */
json_t *contradictions_find(const struct campaign *campaign);

/* A sentence, or NULL if nothing contradicts the cell. */
const char *contradiction_of(const json_t *contradictions, const struct result *cell);
