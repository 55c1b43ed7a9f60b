/* Where two long texts differ, such as rulesets or boot arguments. */
#pragma once

#include <jansson.h>

/* An array of [before, after] for each run of words that differs, with `context` words at each
 * side. "…" stands for what is left out. */
json_t *word_diff(const char *before, const char *after, size_t context);
