/* A bisection's folder, and bisect.json in it: the question, and every verdict so far. */
#pragma once

#include "question.h"

#define MARK_GOOD "good" /* these are git bisect's words too */
#define MARK_BAD "bad"
#define MARK_SKIP "skip"

struct checkpoint {
    const struct question *question;
    char *folder; /* absolute */
    int lock;
    json_t *state;
    json_t *steps;               /* in `state`: the two ends, then the commits as they were tried */
    const struct metric *metric; /* NULL until the ends have chosen it, and the cell */
    long cell;
};

/* Makes the folder, or resumes it if it holds the same question. With no `folder`, the name comes
 * from the question. Call checkpoint_close() either way. */
bool checkpoint_open(struct checkpoint *checkpoint, const struct question *question,
                     const char *folder);
void checkpoint_close(struct checkpoint *checkpoint);

/* The cell and the metric that every step goes by. They are saved with the next step. */
void checkpoint_focus(struct checkpoint *checkpoint, long cell, const struct metric *metric);

/* Takes `step`, an object with "commit" and "verdict". */
bool checkpoint_add(struct checkpoint *checkpoint, json_t *step);
/* The commit's step, or NULL. */
const json_t *checkpoint_find(const struct checkpoint *checkpoint, const char *commit);
/* Makes the next run try the skipped commits again. This run still sees them. */
bool checkpoint_forget_skips(const struct checkpoint *checkpoint);
