/* Tables of the instructions that each kernel function executes. */
#pragma once

#include "grid.h"
#include "results/stats/comparison.h"

/* One for each pair whose cells both have such counts: what changed, was added or went away. */
void function_changes_write(const struct comparison *comparison, enum output_format format,
                            FILE *out);

/* One for each of the first few cells that have them: its largest. `axes` are abbreviated. */
void function_counts_write(const struct result *cells, size_t count, json_t *axes,
                           enum output_format format, FILE *out);
