/* What each key does on average, over all pairs of cells that differ only in it. The pairs' noise
 * mostly cancels, so the average is known more closely than any one of them. */
#pragma once

#include "comparison.h"

struct average {
    char *key;
    struct finding finding; /* its pair is the first of them, which has the key's two values */
    size_t used, pairs;     /* those that were averaged, and all */
    bool pairs_disagree;    /* their intervals overlap neither in percent nor in nanoseconds */
};

/* It points into the cells, which must outlive it. */
struct averages {
    struct average *items;
    size_t count;
};

/* One for each value of each key but the first, where there are several pairs. */
struct averages averages_find(const struct result *cells, size_t count);
void averages_free(struct averages *averages);
