/* Measures commits. Each boot is a `fwdlab run` into COMMIT/1, COMMIT/2... in the bisection's
 * folder, and gets its number only when it is complete, so what is there survives a crash. */
#pragma once

#include "checkpoint.h"
#include "results/stats/comparison.h"

/* Builds and measures until the commit has had `boots`. On failure, `commit_is_broken` says whether
 * it would not build or run, rather than something around it. */
bool probe_measure(const struct checkpoint *checkpoint, const char *commit, unsigned boots,
                   bool *commit_is_broken);
unsigned probe_boots(const struct checkpoint *checkpoint, const char *commit);

/* All of a commit's boots as one campaign. */
struct probe {
    char **folders;
    unsigned boots;
    struct campaign campaign;
};
/* Call probe_free() either way. */
bool probe_load(struct probe *probe, const struct checkpoint *checkpoint, const char *commit);
void probe_free(struct probe *probe);
/* The cell that the checkpoint goes by, or NULL. */
const struct result *probe_cell(const struct probe *probe, const struct checkpoint *checkpoint);

/* What `fwdlab compare` would make of two commits. Its parts point at each other. */
struct contrast {
    struct probe before, after;
    struct pairing pairing;
    struct comparison comparison;
};
/* Replaces what it held, so zero it first. Call contrast_free() either way. */
bool contrast_make(struct contrast *contrast, const struct checkpoint *checkpoint,
                   const char *before, const char *after);
void contrast_free(struct contrast *contrast);
