/* Everything about a cell as one JSON object: what show --json prints. See docs/records.md. */
#pragma once

#include "results/store/result.h"

/* A new reference. The deferred lists (see parse.h) are left out. */
json_t *result_summary(const struct result *cell);
