/* Names cells by the keys that tell them apart. */
#pragma once

#include "grid.h"
#include "results/store/result.h"

/* A key's value, or a word for the empty one. */
static inline const char *value_text(const char *value)
{
    return *value ? value : "(none)";
}

/* Gives each value in `axes`, a result of results_axes(), the text to show for it: a file's name
 * without its folder where that stays unambiguous, and otherwise its value_text(). A kernel's
 * version goes before that. Call it once. */
void axes_abbreviate(json_t *axes);

/* A column's title: "rp_filter" for a sysctl whose last part no other key in `axes` shares. */
const char *axis_title(json_t *axes, const char *key);

/* These take abbreviated axes. */
const char *axis_text(const json_t *axes, const char *key, const struct result *cell);
/* Adds a column of the key's values; `cells` has one for each row. */
void add_axis_column(struct grid *grid, json_t *axes, const char *key, const struct result *cells);
/* "KEY=VALUE KEY=VALUE", which the caller frees. It leaves out the keys that the cell only implies,
 * unless that is all of them. */
char *result_label(json_t *axes, const struct result *cell);
