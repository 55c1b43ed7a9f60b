#include "site.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "host/command.h"

#define COMMAND_TIMEOUT_NS (600 * SECOND_NS)
enum { GROUPS_MAX = 1024 };

/* These override the user's configuration. A dead connection ends after 15 s. */
static const char *const ssh_options[] = {
    "BatchMode=yes",         "StrictHostKeyChecking=yes",
    "ConnectTimeout=10",     "ServerAliveInterval=3",
    "ServerAliveCountMax=5", "ClearAllForwardings=yes",
    "RemoteCommand=none",    "RequestTTY=no",
};

struct invocation {
    struct command command;
    uid_t user;
    gid_t group, groups[GROUPS_MAX];
    int group_count;
    struct launch launch;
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

static const char *become_caller(const void *context)
{
    const struct invocation *call = context;
    return setgroups((size_t)call->group_count, call->groups) || setgid(call->group) ||
                   setuid(call->user)
               ? "giving up root"
               : NULL;
}

static void run_as_caller(struct invocation *call)
{
    const char *id = getenv("SUDO_UID");
    const struct passwd *user = geteuid() == 0 && id ? getpwuid((uid_t)atol(id)) : NULL;
    if (!user)
        return;
    call->user = user->pw_uid;
    call->group = user->pw_gid;
    call->group_count = GROUPS_MAX;
    if (getgrouplist(user->pw_name, user->pw_gid, call->groups, &call->group_count) < 0)
        call->group_count = GROUPS_MAX;
    call->launch = (struct launch){.prepare = become_caller, .context = call};
    command_add(&call->command, "env");
    command_add(&call->command, "HOME=%s", user->pw_dir);
    command_add(&call->command, "USER=%s", user->pw_name);
    command_add(&call->command, "LOGNAME=%s", user->pw_name);
}

static void invocation_make(struct invocation *call, const struct site *site, const json_t *words)
{
    run_as_caller(call);
    if (site->ssh)
        add_ssh(&call->command, site);
    for (size_t i = 0; i < json_array_size(words); i++) {
        AUTO_FREE char *quoted = site->ssh ? shell_quote(list_text(words, i)) : NULL;
        command_add(&call->command, "%s", quoted ? quoted : list_text(words, i));
    }
    call->launch.argv = call->command.argv;
    call->launch.drops_lifeline = true;
}

static void invocation_free(struct invocation *call)
{
    command_free(&call->command);
}

bool site_start_agent(const struct site *site, const json_t *words, struct agent *agent,
                      const char *role)
{
    AUTO(invocation_free) struct invocation call = {0};
    invocation_make(&call, site, words);
    return agent_start(agent, role, call.launch);
}

char *site_read(const struct site *site, const json_t *words, struct attachment input,
                int64_t timeout_ns)
{
    AUTO(invocation_free) struct invocation call = {0};
    invocation_make(&call, site, words);
    return process_run_prepared(call.launch, input, timeout_ns);
}

bool site_run(const struct site *site, const json_t *words, struct attachment input)
{
    AUTO_FREE char *printed = site_read(site, words, input, COMMAND_TIMEOUT_NS);
    return printed || fail("%s failed%s%s", list_text(words, 0), *failure_message() ? ": " : "",
                           failure_message());
}
