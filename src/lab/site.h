/* Runs programs on a lab file's machines: through the user's own ssh, or on this one. */
#pragma once

#include "agent.h"
#include "host/command.h"
#include "model/lab_file.h"

/* `words` is the argument vector. It arrives as it is, whatever a shell would make of it. */
struct command site_command(const struct site *site, const json_t *words);

/* Starts an agent on a remote site. */
bool site_start_agent(const struct site *site, const json_t *words, struct agent *agent,
                      const char *role);

/* Runs a lab file's command. If it fails, the message has its name and what it printed. */
bool site_run(const struct site *site, const json_t *words, struct attachment input);

/* A word in the quotes of a POSIX shell. The caller frees it. */
char *shell_quote(const char *word);
