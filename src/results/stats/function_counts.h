/* Which kernel functions execute more or fewer instructions in the candidate than in the baseline.
 */
#pragma once

#include <math.h>

#include "pairing.h"

/* Operations of one length may take different ways, so a count need not be whole. */
static inline double function_count_round(double count)
{
    return round(100 * count) / 100;
}

/* Puts objects in the order of one member's size, the largest first, and then of "symbol". */
void functions_sort(json_t *functions, const char *member);

/* An object from each "symbol" in the records' lists at `path` to the mean of its `member`. */
json_t *symbol_means(const struct result *cell, const char *path, const char *member);

/* An array of {"symbol", "baseline", "candidate", "change"}, the largest change first: the means of
 * the repeats, or null on the side where it never ran. NULL unless both cells have such counts. */
json_t *pair_function_changes(struct pair pair);
