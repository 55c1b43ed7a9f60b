/* What show prints under a measure's figures: each cell against its baseline, and each key's
 * average effect. */
#pragma once

#include "grid.h"
#include "results/store/result.h"

/* `axes` are abbreviated, as in labels.h. Returns whether there was anything to compare. */
bool answers_write(const struct result *cells, size_t count, json_t *axes, json_t *footnotes,
                   enum output_format format, FILE *out);
