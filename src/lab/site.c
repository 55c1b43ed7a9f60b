#include "site.h"

#include <grp.h>
#include <pwd.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"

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
    json_t *words;
    const char **argv;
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

static void add(json_t *words, const char *word)
{
    json_array_append_new(words, json_string_nocheck(word));
}

/* ssh joins the words of the command with spaces, for the remote user's shell to split again. */
static void add_ssh(json_t *words, const struct site *site, const json_t *command)
{
    add(words, "ssh");
    if (site->ssh_config) {
        add(words, "-F");
        add(words, site->ssh_config);
    }
    for (size_t i = 0; i < COUNT_OF(ssh_options); i++) {
        add(words, "-o");
        add(words, ssh_options[i]);
    }
    add(words, "--");
    add(words, site->ssh);
    /* An agent reads that variable to keep off the link that it is reached by. */
    add(words, site->sudo ? "exec sudo -n -- env \"SSH_CONNECTION=$SSH_CONNECTION\"" : "exec");
    for (size_t i = 0; i < json_array_size(command); i++) {
        AUTO_FREE char *quoted = shell_quote(list_text(command, i));
        add(words, quoted);
    }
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
    add(call->words, "env");
    json_array_append_new(call->words, json_sprintf("HOME=%s", user->pw_dir));
    json_array_append_new(call->words, json_sprintf("USER=%s", user->pw_name));
    json_array_append_new(call->words, json_sprintf("LOGNAME=%s", user->pw_name));
}

static void invocation_make(struct invocation *call, const struct site *site, json_t *command)
{
    call->words = json_array();
    run_as_caller(call);
    if (site->ssh)
        add_ssh(call->words, site, command);
    else
        json_array_extend(call->words, command);
    call->argv = allocate(json_array_size(call->words) + 1, sizeof *call->argv);
    for (size_t i = 0; i < json_array_size(call->words); i++)
        call->argv[i] = list_text(call->words, i);
    call->launch.argv = call->argv;
    call->launch.drops_lifeline = true;
}

static void invocation_free(struct invocation *call)
{
    json_decref(call->words);
    free(call->argv);
}

bool site_start_agent(const struct site *site, json_t *words, struct agent *agent, const char *role)
{
    json_auto_t *command = words;
    AUTO(invocation_free) struct invocation call = {0};
    invocation_make(&call, site, command);
    return agent_start(agent, role, call.launch);
}

bool site_run(const struct site *site, json_t *words, struct attachment input)
{
    json_auto_t *command = words;
    AUTO(invocation_free) struct invocation call = {0};
    invocation_make(&call, site, command);
    AUTO_FREE char *printed = process_run_prepared(call.launch, input, COMMAND_TIMEOUT_NS);
    return printed || fail("%s failed%s%s", list_text(command, 0), *failure_message() ? ": " : "",
                           failure_message());
}
