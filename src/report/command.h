/* Commands that can be pasted into a shell to measure something again. */
#pragma once

#include "results/campaign.h"

/* One word for a shell, with quotes only if it needs them. The caller frees it. */
char *shell_quote(const char *word);
/* The command that made the campaign with this campaign.json, as a string, or null. */
json_t *campaign_command(const json_t *header);
/* For each key, an object from its values to their quoted KEY=VALUE words. A value that goes
 * without saying is absent. A cell's command is "fwdlab run" and the words of its keys. */
json_t *command_words(const struct campaign *campaign);
