/* Draws lookup times as text that fits a commit message. */
#pragma once

#include <stdio.h>

#include "result.h"

/* One for each of the first few cells that have a histogram, named by the abbreviated `axes`. */
void histograms_write(const struct result *cells, size_t count, json_t *axes, FILE *out);
