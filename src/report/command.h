/* Commands that can be pasted into a shell to measure something again. */
#pragma once

#include "section.h"

/* The command that made the campaign with this campaign.json, as a string, or null. */
json_t *campaign_command(const json_t *header);
/* For each key, an object from its values to their quoted KEY=VALUE words. A value that goes
 * without saying is absent. A cell's command is "fwdlab run" and the words of its keys. */
json_t *command_words(const struct section *section);
