/* A bisection's folder, and bisect.json in it: the question, and every verdict so far. */
#pragma once

#include "question.h"

#define MARK_GOOD "good" /* these are git bisect's words too */
#define MARK_BAD "bad"
#define MARK_SKIP "skip"

struct journal {
    const struct question *question;
    char *folder; /* absolute */
    int lock;
    json_t *state;
    json_t *steps;               /* in `state`: the two ends, then the commits as they were tried */
    const struct metric *metric; /* NULL until the ends have chosen it, and the cell */
    long cell;
};

/* Makes the folder, or resumes it if it holds the same question. With no `folder`, the name comes
 * from the question. Call journal_close() either way. */
bool journal_open(struct journal *journal, const struct question *question, const char *folder);
void journal_close(struct journal *journal);

/* The cell and the metric that every step goes by. They are saved with the next step. */
void journal_focus(struct journal *journal, long cell, const struct metric *metric);

/* Takes `step`, an object with "commit" and "verdict". */
bool journal_add(struct journal *journal, json_t *step);
/* The commit's step, or NULL. */
const json_t *journal_find(const struct journal *journal, const char *commit);
/* Makes the next run try the skipped commits again. This run still sees them. */
bool journal_forget_skips(const struct journal *journal);
