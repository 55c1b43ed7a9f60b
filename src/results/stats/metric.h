/* A cell's figures, metric by metric. */
#pragma once

#include "catalog.h"
#include "estimate.h"
#include "results/store/result.h"

/* Finds a metric that has a better direction. "lookup_ns" stands for "lookup_ns.p50". Fails with
 * the nearest name. */
const struct metric *metric_find(const char *name);
/* How the cell's measure is shown. */
const struct view *result_view(const struct result *cell);
/* Whether some cell processed clearly more frames than it forwarded, as behind a filter. */
bool results_drop_on_purpose(const struct result *cells, size_t count);
/* Whether the cell's row in a table fills this column of its view. `any_drops` is the above for the
 * whole table, so that its rows can be compared. */
bool column_is_shown(const struct table_column *column, const struct result *cell, bool any_drops);

/* The metric that sums up the cell, or NULL if none was measured. */
const struct metric *result_headline(const struct result *cell);
/* Whether any ok repeat measured `path`. */
bool result_has(const struct result *cell, const char *path);
/* The values of the ok repeats that measured `path`. */
struct samples result_samples(const struct result *cell, const char *path);
struct estimate result_estimate(const struct result *cell, const char *path);
/* "tester" or "link" if that held back any repeat, making the metric a lower bound; else NULL. */
const char *result_limit(const struct result *cell, const struct metric *metric);
/* Keeps the interval of a share within the whole. `metric` may be NULL. */
struct estimate metric_confine(const struct metric *metric, struct estimate estimate);
/* Whether the figure comes from emulation and is not that of hardware, as an instruction count
 * still is. `metric` may be NULL. */
bool result_figure_is_emulated(const struct result *cell, const struct metric *metric);
/* The ok repeat whose headline is nearest the median, or NULL. It stands in for what has no median,
 * such as a histogram or a note. */
json_t *result_typical_record(const struct result *cell);
json_t *result_typical_metrics(const struct result *cell);
/* Whether only some repeats of a flood recovered, so that their median flatters the cell. */
bool result_recovery_is_partial(const struct result *cell);
/* The typical repeat's note, or else the last; NULL if no ok repeat has one. */
const char *result_note(const struct result *cell);
