/* The names and figures that the report's sentences and charts share. */
#pragma once

#include "section.h"

/* Such as "the forwarding rate". */
const char *metric_noun(const struct metric *metric);
/* Whether the cell's figure for that metric comes from emulation, and so is not hardware's. */
bool is_emulated_figure(const struct result *cell, const struct metric *metric);
/* The median as show prints it, such as "≥612 kpps". */
struct phrase median_text(const struct result *cell, const struct metric *metric);

/* What a change by `share` adds to each packet or lookup, in nanoseconds or in instructions. NAN
 * where that has no meaning: beside a lower bound, or for a rate that a set load decided. */
double finding_cost(const struct finding *finding, double share);
