/* The table that people read: a row for each cell, and what must be known to trust it. */
#pragma once

#include "grid.h"
#include "results/store/campaign.h"

/* `format` is OUTPUT_TABLE or OUTPUT_MARKDOWN. Each measure gets a table of its own. */
void overview_write(const struct campaign *campaign, enum output_format format, FILE *out);
