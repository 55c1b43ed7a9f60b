/* A cell's records as the numbers that statistics take, with the machine's noise taken out where
 * the cell took turns with its baseline. */
#pragma once

#include "difference.h"
#include "metric.h"
#include "pairing.h"

/* The ok repeats as they were measured. */
struct series result_series(const struct result *cell, const struct metric *metric);

/* Whether the two can be compared through a baseline that both took turns with. */
bool pair_took_turns(struct pair pair, const struct metric *metric);
/* The average over the pairs. Each of their cells must have the metric. */
struct difference pairs_difference(const struct pair *pairs, size_t count,
                                   const struct metric *metric);

/* Whether the cell's figure is the mean that comparisons rest on, and not a median: so it is for
 * the main result, and for rates and costs. */
bool result_figure_is_mean(const struct result *cell, const struct metric *metric);
/* What tables and charts show. The interval is that of the figure on its own, not of a change. */
struct estimate result_figure(const struct result *cell, const struct metric *metric);
/* Such as "≥612 kpps". */
struct phrase result_figure_text(const struct result *cell, const struct metric *metric);
