/* `git bisect`, in a repository of its own in the checkpoint's folder. The checkpoint is the only
 * lasting state: each run starts git afresh, and gives it the verdicts again. */
#pragma once

#include "checkpoint.h"

/* Fails unless there are commits that `bad` has and `good` lacks, and a history that both share. */
bool history_check(const char *repository, const char *good, const char *bad);

bool history_start(const struct checkpoint *checkpoint);
bool history_mark(const struct checkpoint *checkpoint, const char *commit, const char *verdict);
/* Leaves git's log as bisect.log, and removes the repository. Keeps the failure message. */
void history_end(const struct checkpoint *checkpoint);

/* The commit that git wants tried. Once the search is over, it is one that has been marked. The
 * caller frees it. */
char *history_next(const struct checkpoint *checkpoint);
/* An array of the ids of the commits that may yet be the first bad one, newest first. */
json_t *history_suspects(const struct checkpoint *checkpoint);

/* {"commit", "subject", "author"} */
json_t *history_describe(const char *repository, const char *commit);
