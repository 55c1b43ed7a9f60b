#include "site.h"

#include <string.h>

#include "common/memory.h"

#define COMMAND_TIMEOUT_NS (600 * SECOND_NS)

/* These override the user's configuration. A dead connection ends after 15 s. */
static const char *const ssh_options[] = {
    "BatchMode=yes",         "StrictHostKeyChecking=yes",
    "ConnectTimeout=10",     "ServerAliveInterval=3",
    "ServerAliveCountMax=5", "ClearAllForwardings=yes",
    "RemoteCommand=none",    "RequestTTY=no",
};

char *shell_quote(const char *word)
{
    char *quoted = allocate(4 * strlen(word) + 3, 1), *out = stpcpy(quoted, "'");
    for (const char *in = word; *in; in++)
        out = stpcpy(out, *in == '\'' ? "'\\''" : (char[]){*in, '\0'});
    *out = '\'';
    return quoted;
}

/* ssh joins the words of the command with spaces, for the remote user's shell to split again. */
static void add_ssh(struct command *command, const struct site *site)
{
    command_add(command, "ssh");
    if (site->ssh_config)
        command_add_all(command, (const char *[]){"-F", site->ssh_config, NULL});
    for (size_t i = 0; i < COUNT_OF(ssh_options); i++)
        command_add_all(command, (const char *[]){"-o", ssh_options[i], NULL});
    command_add_all(command, (const char *[]){"--", site->ssh, "exec", NULL});
    if (site->sudo) /* an agent reads that variable to keep off the link that it is reached by */
        command_add(command, "sudo -n -- env \"SSH_CONNECTION=$SSH_CONNECTION\"");
}

struct command site_command(const struct site *site, const json_t *words)
{
    struct command command = {0};
    if (site->ssh)
        add_ssh(&command, site);
    for (size_t i = 0; i < json_array_size(words); i++) {
        AUTO_FREE char *quoted = site->ssh ? shell_quote(list_text(words, i)) : NULL;
        command_add(&command, "%s", quoted ? quoted : list_text(words, i));
    }
    return command;
}

bool site_start_agent(const struct site *site, const json_t *words, struct agent *agent,
                      const char *role)
{
    AUTO(command_free) struct command command = site_command(site, words);
    return agent_start_remote(agent, role, command.argv);
}

bool site_run(const struct site *site, const json_t *words, struct attachment input)
{
    AUTO(command_free) struct command command = site_command(site, words);
    AUTO_FREE char *printed = process_run(command.argv, input, COMMAND_TIMEOUT_NS);
    return printed || fail("%s failed: %s", list_text(words, 0), failure_message());
}
