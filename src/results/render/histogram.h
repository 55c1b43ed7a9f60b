/* Draws lookup times as text that fits a commit message. */
#pragma once

#include <stdio.h>

#include "results/store/result.h"

/* One for each cell that has a histogram, named by the abbreviated `axes`. More than two would push
 * the table off the screen, so it then only says where they are. */
void histograms_write(const struct result *cells, size_t count, json_t *axes, FILE *out);
