/* What a bisection was asked. */
#pragma once

#include "kernel/build.h"
#include "results/stats/metric.h"

struct question {
    struct recipe recipe;
    const char *good, *bad;   /* full ids */
    const char *const *words; /* the scenario and keys, for fwdlab run */
    size_t word_count;
    json_t *plan;                /* what the words came to, and the digests of their files */
    bool counts_instructions;    /* so that one boot is like another */
    const struct metric *metric; /* NULL for each measure's main result */
    double threshold;
    unsigned boots_max; /* for each commit */
};

/* Times differ more between boots than within one, so a single boot proves nothing about them. */
static inline unsigned question_boots_min(const struct question *question)
{
    return question->counts_instructions || question->boots_max == 1 ? 1 : 2;
}
