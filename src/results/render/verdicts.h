/* Prints a comparison. */
#pragma once

#include "grid.h"
#include "results/stats/comparison.h"

/* `format` is OUTPUT_TABLE or OUTPUT_MARKDOWN. `by` is the key compared along, or NULL. */
void verdicts_write(const struct comparison *comparison, const char *heading, const char *by,
                    enum output_format format, FILE *out);
void verdicts_write_json(const struct comparison *comparison, FILE *out);
/* Each pair is named by what tells its candidate from that campaign's other cells. */
bool verdicts_write_junit(const struct comparison *comparison, const struct campaign *candidate,
                          const char *path);
