/* Runs programs on a lab file's machines: through the user's own ssh, or on this one. */
#pragma once

#include "agent.h"
#include "plan/lab_file.h"

/* Each steals `words`, the argument vector. It arrives as it is, whatever a shell would make of it.
 * ssh and local commands run as the user who called sudo. */

/* Starts an agent on a remote site. */
bool site_start_agent(const struct site *site, json_t *words, struct agent *agent,
                      const char *role);

/* Runs a command to its end. If it fails, the message has what it printed. */
bool site_run(const struct site *site, json_t *words, struct attachment input);

/* A word in the quotes of a POSIX shell. The caller frees it. */
char *shell_quote(const char *word);
