#include "history.h"

#include <stdlib.h>

#include "common/memory.h"
#include "host/scratch.h"
#include "kernel/git.h"
#include "results/store/members.h"

static char *repository_of(const struct checkpoint *checkpoint)
{
    return format_text("%s/history", checkpoint->folder);
}

bool history_check(const char *repository, const char *good, const char *bad)
{
    if (strcmp(good, bad) == 0)
        return fail("--good and --bad are the same commit, " SHORT_ID, good);
    AUTO_FREE char *base = git_read(repository, "merge-base", good, bad);
    if (!base)
        return fail("--good and --bad share no history; if the clone is shallow, deepen it");
    return strcmp(base, bad) != 0 ||
           fail("--bad " SHORT_ID " is an ancestor of --good " SHORT_ID "; are they swapped?", bad,
                good);
}

bool history_start(const struct checkpoint *checkpoint)
{
    const struct question *question = checkpoint->question;
    AUTO_FREE char *own = repository_of(checkpoint);
    return scratch_remove(own) && git_share_objects(own, question->recipe.repository) &&
           git_set_head(own, question->bad) &&
           git_run(own, "bisect", "start", "--no-checkout", question->bad, question->good, "--");
}

/* git also exits with an error when the search ends without an answer, having taken the mark. */
bool history_mark(const struct checkpoint *checkpoint, const char *commit, const char *verdict)
{
    AUTO_FREE char *own = repository_of(checkpoint);
    if (git_run(own, "bisect", verdict, commit))
        return true;
    AUTO_FREE char *failure = format_text("%s", failure_message());
    AUTO_FREE char *log = git_read(own, "bisect", "log");
    AUTO_FREE char *entry = format_text("git bisect %s %s", verdict, commit);
    return (log && strstr(log, entry)) || fail("%s", failure);
}

void history_end(const struct checkpoint *checkpoint)
{
    AUTO_FREE char *failure = format_text("%s", failure_message());
    AUTO_FREE char *own = repository_of(checkpoint);
    AUTO_FREE char *log = format_text("%s/.git/BISECT_LOG", own);
    AUTO_FREE char *kept = format_text("%s/bisect.log", checkpoint->folder);
    scratch_rename(log, kept);
    scratch_remove(own);
    failure_set("%s", failure);
}

char *history_next(const struct checkpoint *checkpoint)
{
    AUTO_FREE char *own = repository_of(checkpoint);
    return git_read(own, "rev-parse", "--verify", "BISECT_HEAD");
}

json_t *history_suspects(const struct checkpoint *checkpoint)
{
    AUTO_FREE char *own = repository_of(checkpoint);
    AUTO_FREE char *list =
        git_read(own, "rev-list", "refs/bisect/bad", "--not", "--glob=refs/bisect/good-*", "--");
    json_t *suspects = list ? json_array() : NULL;
    for (char *rest = list; rest && *rest;)
        json_array_append_new(suspects, json_string(strsep(&rest, "\n")));
    return suspects;
}

json_t *history_describe(const char *repository, const char *commit)
{
    AUTO_FREE char *text =
        git_read(repository, "rev-list", "-1", "--format=%an <%ae>%n%s", commit, "--");
    if (!text)
        return NULL;
    char *rest = text;
    strsep(&rest, "\n"); /* "commit ID" */
    const char *author = strsep(&rest, "\n");
    return json_pack("{s:s, s:o, s:o}", "commit", commit, "subject", json_text(rest ?: ""),
                     "author", json_text(author ?: ""));
}
