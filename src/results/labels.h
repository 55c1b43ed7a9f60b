/* Names cells by the keys that tell them apart. */
#pragma once

#include "campaign.h"
#include "grid.h"

/* Gives each value in `axes`, a result of cells_axes(), the text to show for it: a file's name
 * without its folder where that stays unambiguous, and "-" for an unset key. */
void axes_abbreviate(json_t *axes);

/* These take abbreviated axes. */
const char *axis_text(const json_t *axes, const char *key, const struct cell *cell);
/* "KEY=VALUE KEY=VALUE", which the caller frees. */
char *cell_label(json_t *axes, const struct cell *cell);
