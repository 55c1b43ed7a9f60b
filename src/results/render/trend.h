/* Prints a history. */
#pragma once

#include "grid.h"
#include "results/stats/turnings.h"

/* `format` is OUTPUT_TABLE or OUTPUT_MARKDOWN. */
void trend_write(const struct history *history, enum output_format format, FILE *out);

/* For programs, the report and CI systems. docs/trend.md gives the members. */
json_t *trend_json(const struct history *history);
bool trend_write_junit(const struct history *history, const char *path);

/* What the three have in common. The caller frees the texts. */
/* By the keys in which it differs from other courses. */
char *course_name(const struct history *history, const struct course *course);
/* "612 kpps"; against a baseline, "-24.1%". */
struct phrase course_figure(const struct course *course, double value, bool is_bound);
const char *turning_verdict(const struct course *course, const struct turning *turning);
/* Such as "slower from nightly/07 (v6.9): 612 kpps → 581 kpps, -5.1% (-6.0% to -4.2%)". */
char *turning_text(const struct history *history, const struct course *course,
                   const struct turning *turning);
