/* The folder of a new campaign, for the commands that start one. */
#pragma once

#include "campaign/survey.h"
#include "commands.h"

/* results/DATE-NAME, which the caller frees; or NULL. */
char *make_new_folder(const char *name);
/* The contents of its campaign.json. `name` is the command's. */
json_t *describe_campaign(const char *name, const struct plan *plan, const struct survey *survey,
                          struct operands words);
