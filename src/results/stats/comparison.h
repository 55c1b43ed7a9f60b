/* Judges pairs of cells: chooses the metric that their evidence supports, and gives a verdict. */
#pragma once

#include "change.h"
#include "series.h"

#define DEFAULT_THRESHOLD 0.02
#define DRIFT_WARNING                                                                           \
    "One side's repeats all came before the other's, so a drift of the machine would look the " \
    "same."

struct finding {
    struct pair pair;
    const struct metric *metric; /* NULL if there is none to compare, and `change` is void */
    struct difference difference;
    struct criteria criteria;
    struct change change;
    bool before_is_bound, after_is_bound; /* the mean is only a lower bound */
    bool took_turns;
    bool
        broke; /* a regression whatever `change` says: see breakage.h, or it failed or is invalid */
    bool may_be_drift; /* a change between cells of one campaign that were not interleaved */
    char *remark;      /* a sentence for the reader, or NULL */
};

/* Whether the change, proven or not, is for the better. */
static inline bool finding_is_gain(const struct finding *finding)
{
    return (finding->change.share > 0) == (finding->metric->better == BETTER_HIGHER);
}

/* Whether the candidate ran, but lost frames or its result. That needs no statistics. */
static inline bool finding_is_breakage(const struct finding *finding)
{
    return finding->broke && json_array_size(finding->pair.after->ok);
}

struct comparison {
    const struct pairing *pairing;
    struct finding *findings; /* one for each pair */
    size_t count;
    struct criteria criteria; /* with the most comparisons that any finding allows for */
};

/* With no `metric`, each pair goes by its measure's headline. Fails if no pair can be compared and
 * none broke. Call comparison_free() either way. */
bool comparison_make(struct comparison *comparison, const struct pairing *pairing,
                     const struct metric *metric, double threshold);
void comparison_free(struct comparison *comparison);

/* Whether any candidate is worse, or broke. */
bool comparison_regressed(const struct comparison *comparison);
/* "faster", "slower", "same", "noisy", "unknown", "failed" or "invalid"; for a metric that is not a
 * speed, or a candidate that broke, "better" and "worse". */
const char *finding_verdict(const struct finding *finding);
/* The same with no threshold: a proven change has its direction however small it is. */
const char *finding_direction(const struct finding *finding);

/* What the change adds to each packet or lookup, in nanoseconds or in instructions. NAN where that
 * has no meaning: beside a lower bound or lost frames, or for a rate that a set load decided. */
struct estimate finding_cost(const struct finding *finding);
