/* Everything about a cell as one JSON object: what show --json prints. See docs/records.md. */
#pragma once

#include "campaign.h"

json_t *result_summary(const struct result *cell);
