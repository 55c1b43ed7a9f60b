/* Commands that can be pasted into a shell to measure something again. */
#pragma once

#include "section.h"

/* The command that made the campaign with this campaign.json, as a string, or null. */
json_t *campaign_command(const json_t *header);
/* The command for one of the section's cells alone, as a string. */
json_t *cell_command(const struct section *section, const struct result *cell);
