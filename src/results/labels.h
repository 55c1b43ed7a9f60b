/* Names cells by the keys that tell them apart. */
#pragma once

#include "result.h"
#include "grid.h"

/* Gives each value in `axes`, a result of results_axes(), the text to show for it: a file's name
 * without its folder where that stays unambiguous, and "-" for an unset key. */
void axes_abbreviate(json_t *axes);

/* A column's title: "rp_filter" for a sysctl whose last part no other key in `axes` shares. */
const char *axis_title(json_t *axes, const char *key);

/* These take abbreviated axes. */
const char *axis_text(const json_t *axes, const char *key, const struct result *cell);
/* "KEY=VALUE KEY=VALUE", which the caller frees. */
char *result_label(json_t *axes, const struct result *cell);
