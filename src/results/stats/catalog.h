/* What is known about each metric, and how each measure's results are shown. The metrics that
 * several measures have are in catalog.c. The rest is declared by the measures, which add it at
 * the program's start. A metric that nobody declares still reaches JSON and CSV. */
#pragma once

#include <stddef.h>

#include "units.h"

enum better { BETTER_NEITHER, BETTER_HIGHER, BETTER_LOWER };

/* The members after `better` are optional. */
struct metric {
    const char *path; /* within a record's "metrics" */
    const char *label;
    enum unit unit;
    enum better better;
    const char *noun;    /* for sentences, such as "the forwarding rate" */
    const char *legend;  /* explains its column */
    const char *limiter; /* the metric that says when this one is only a lower bound */
    const char *upper;   /* the metric with the upper end of a search's bracket */
    bool is_charted;     /* the report draws it where cells differ, also if it is no headline */
};

struct table_column {
    const char *path;
    bool is_headline;        /* it sums a cell up; of several, the first that was measured */
    const char *replaced_by; /* no column where this other metric was measured */
    const char *only_with;   /* no column unless this other metric has one */
};

/* What stands beside a packet's time, where the DUT counts it. */
/* clang-format off */
#define PACKET_COST_COLUMNS \
    {.path = "cycles_per_packet"}, {.path = "instructions_per_packet"}, \
    {.path = "cache_misses_per_packet"}, {.path = "route_cache.miss_ratio"}
/* clang-format on */

/* How the report draws forwarded against offered load. */
enum trial_chart {
    TRIALS_JOINED,
    TRIALS_LADDER,    /* overload is intended, and the light trial stands apart */
    TRIALS_SCATTERED, /* a search goes back and forth */
    TRIALS_UNDRAWN,
};

struct latency_chart {
    const char *path, *title;
};

/* Each list ends with a member of all zeros, and may be NULL. */
struct view {
    const char *title;
    const struct metric *metrics;       /* those that this measure alone has */
    const struct table_column *columns; /* in the table's order */
    bool per_lookup;                    /* its costs are not those of a packet */
    bool finds_limit; /* its rates are the DUT's most, so that 1 / rate is a packet's cost */
    enum trial_chart trial_chart;
    bool has_loss_chart; /* loss against offered load */
    const struct latency_chart *latency_charts;
};

/* Every metric. They move when a measure is added. */
extern const struct metric *all_metrics;
extern size_t metric_count;

/* Both must last as long as the program. */
void catalog_add(const char *measure, const struct view *view);

/* An unknown measure has no columns. Cells that name none get the columns of every measure. */
const struct view *view_of(const char *measure);

/* NULL if no metric has exactly this path. */
const struct metric *metric_at(const char *path);

static inline const char *metric_noun(const struct metric *metric)
{
    return metric->noun ?: metric->label;
}
