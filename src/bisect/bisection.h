/* Finds the commit that made a metric worse: proves that the ends differ, narrows the range, and
 * compares what is left with its parent. docs/bisect.md gives the method. */
#pragma once

#include "probe.h"

enum outcome {
    OUTCOME_FOUND,
    OUTCOME_UNCONFIRMED,   /* one commit is left, but it is not clearly worse than its parent */
    OUTCOME_AMBIGUOUS,     /* skipped commits hide which one it is */
    OUTCOME_BAD_BASE,      /* the ends' merge base is bad, so the good end's branch has a cure */
    OUTCOME_NO_REGRESSION, /* the bad end is not clearly worse */
};

struct conclusion {
    enum outcome outcome;
    json_t *suspects; /* their steps in the checkpoint, oldest first */
    char *remark;     /* why there is no contrast, or NULL */
    /* The one suspect against its parent; with no regression, the ends. It may be empty. */
    struct contrast contrast;
    const struct finding *finding; /* the contrast's, for the checkpoint's cell; or NULL */
};

/* Goes on from where the checkpoint stands. Call conclusion_free() either way. */
bool bisection_run(struct checkpoint *checkpoint, struct conclusion *conclusion);
void conclusion_free(struct conclusion *conclusion);
