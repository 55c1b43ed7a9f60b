#include "git.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "host/child.h"
#include "host/command.h"
#include "host/scratch.h"

/* A build runs what the repository says, so it never gets root unasked. */
static bool check_caller(void)
{
    const char *user = getenv("SUDO_UID");
    return geteuid() != 0 || !user || atol(user) == 0 ||
           fail("under sudo, git and builds run as user %s, who cannot enter this folder; start "
                "from another, or unset SUDO_UID to build as root",
                user);
}

char *git_read_vector(const char *folder, const char *const *arguments)
{
    AUTO(command_free) struct command command = {0};
    command_add_all(&command,
                    (const char *[]){"git", "-C", folder, "-c", "core.hooksPath=/dev/null", NULL});
    command_add_all(&command, arguments);
    return check_caller() ? child_read(command.argv, NULL) : NULL;
}

bool git_run_vector(const char *folder, const char *const *arguments)
{
    AUTO_FREE char *printed = git_read_vector(folder, arguments);
    return printed || fail_context("git %s in %s", arguments[0], folder);
}

char *git_common_folder(const char *repository)
{
    char *folder = git_read(repository, "rev-parse", "--path-format=absolute", "--git-common-dir");
    if (!folder)
        failure_prepend("%s", repository);
    return folder;
}

char *git_resolve(const char *repository, const char *revision)
{
    AUTO_FREE char *common = git_common_folder(repository);
    if (!common)
        return NULL;
    AUTO_FREE char *object =
        git_read(repository, "rev-parse", "--quiet", "--verify", "--end-of-options", revision);
    AUTO_FREE char *peeled = format_text("%s^{commit}", object ?: "");
    char *commit = object && *object != '^'
                       ? git_read(repository, "rev-parse", "--quiet", "--verify", peeled)
                       : NULL;
    if (!commit)
        failure_set("'%s' is not a commit in %s", revision, repository);
    return commit;
}

static bool write_line(const char *folder, const char *name, const char *line)
{
    AUTO_FREE char *path = format_text("%s/.git/%s", folder, name);
    return scratch_replace(path, line);
}

/* A shallow clone's history ends at the commits that this file lists. */
static bool copy_boundary(const char *folder, const char *common)
{
    AUTO_FREE char *boundary = file_read_text("%s/shallow", common);
    AUTO_FREE char *path = format_text("%s/.git/shallow", folder);
    return boundary ? scratch_replace(path, boundary) : scratch_remove(path);
}

bool git_share_objects(const char *folder, const char *source)
{
    AUTO_FREE char *common = git_common_folder(source);
    AUTO_FREE char *format = common ? git_read(source, "rev-parse", "--show-object-format") : NULL;
    if (!format)
        return false;
    AUTO_FREE char *objects = format_text("%s/objects", common);
    return folder_make(folder) &&
           git_run(folder, "init", "--quiet", "--template=", "--object-format", format) &&
           write_line(folder, "objects/info/alternates", objects) && copy_boundary(folder, common);
}

/* By hand, since git wants the old HEAD to exist, and the source may have pruned it. */
bool git_set_head(const char *folder, const char *commit)
{
    return write_line(folder, "HEAD", commit);
}

bool git_check_out(const char *folder, const char *commit)
{
    AUTO_FREE char *stale_lock = format_text("%s/.git/index.lock", folder);
    return scratch_remove(stale_lock) && git_set_head(folder, commit) &&
           git_run(folder, "read-tree", "--reset", "-u", commit);
}

char *git_digest(const char *text)
{
    AUTO_FREE char *id =
        process_run((const char *[]){"git", "-C", "/", "hash-object", "--stdin", NULL},
                    (struct attachment){(void *)text, strlen(text)}, 60 * SECOND_NS);
    return id ? format_text(SHORT_ID, id) : NULL;
}
