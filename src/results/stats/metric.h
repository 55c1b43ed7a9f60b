/* What is known about each metric: one table row drives the columns of show and what compare
 * judges. A metric without a row still reaches JSON and CSV. */
#pragma once

#include "estimate.h"
#include "results/store/result.h"
#include "units.h"

enum better { BETTER_NEITHER, BETTER_HIGHER, BETTER_LOWER };

/* The members after `better` may be NULL. */
struct metric {
    const char *path; /* within a record's "metrics" */
    const char *label;
    enum unit unit;
    enum better better;
    const char *noun;        /* for sentences, such as "the forwarding rate" */
    const char *legend;      /* explains its column */
    const char *replaced_by; /* no column where this other metric was measured */
    const char *shown_by;    /* the measures whose table has this column, between spaces */
    const char *headline_of; /* the measures that it sums up; the first that was measured wins */
    const char *limiter;     /* the metric that says when this one is only a lower bound */
};

extern const struct metric metrics[];
extern const size_t metric_count;

static inline const char *metric_noun(const struct metric *metric)
{
    return metric->noun ?: metric->label;
}

/* Finds a metric that has a better direction. "lookup_ns" stands for "lookup_ns.p50". Fails with
 * the nearest name. */
const struct metric *metric_find(const char *name);
/* Whether the cell's row in a table has a column for it. */
bool metric_is_shown(const struct metric *metric, const struct result *cell);

/* The metric that sums up the cell, or NULL if none was measured. */
const struct metric *result_headline(const struct result *cell);
/* Whether any ok repeat measured `path`. */
bool result_has(const struct result *cell, const char *path);
/* The values of the ok repeats that measured `path`. */
struct samples result_samples(const struct result *cell, const char *path);
struct estimate result_estimate(const struct result *cell, const char *path);
/* "tester" or "link" if that held back any repeat, making the metric a lower bound; else NULL. */
const char *result_limit(const struct result *cell, const struct metric *metric);
/* The median as tables print it, such as "≥612 kpps". */
struct phrase result_median_text(const struct result *cell, const struct metric *metric);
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
