/* `git bisect`, in a repository of its own in the journal's folder. The journal is the only lasting
 * state: each run starts git afresh, and gives it the verdicts again. */
#pragma once

#include "journal.h"

/* Fails unless there are commits that `bad` has and `good` lacks, and a history that both share. */
bool history_check(const char *repository, const char *good, const char *bad);

bool history_start(const struct journal *journal);
bool history_mark(const struct journal *journal, const char *commit, const char *verdict);
/* Leaves git's log as bisect.log, and removes the repository. Keeps the failure message. */
void history_end(const struct journal *journal);

/* The commit that git wants tried. Once the search is over, it is one that has been marked. The
 * caller frees it. */
char *history_next(const struct journal *journal);
/* An array of the ids of the commits that may yet be the first bad one, newest first. */
json_t *history_suspects(const struct journal *journal);

/* {"commit", "subject", "author"} */
json_t *history_describe(const char *repository, const char *commit);
