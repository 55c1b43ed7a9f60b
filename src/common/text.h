/* Small pieces of text that users type or read. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "fail.h"

/* Reads a plain decimal and an optional k, M or G (1000-based) from the start of `text`.
 * Returns what follows, or NULL if there is no number. It leaves no failure message. */
const char *scan_scaled(const char *text, double *value);

/* All of `text` as a whole number such as "40k" or "1.5M", from `least` to `most`. */
bool parse_count(const char *text, uint64_t least, uint64_t most, uint64_t *count);

/* "on" as 1, "off" as 0, or a whole number. */
bool parse_switch(const char *text, uint64_t *value);

/* A copy that is safe on a terminal and valid UTF-8: control characters and bad bytes are
 * written as \xNN. The caller frees it. */
char *printable(const char *text);

/* Finds the nearest of several candidates to a mistyped word. Zero it, then set `typed`. */
struct suggestion {
    const char *typed;
    const char *before, *after; /* if set, they stand around the candidate that is suggested */
    const char *nearest;        /* NULL until one has been offered that is close; not copied */
    size_t distance;
    char choices[160]; /* all candidates, as long as they fit */
};
void suggestion_offer(struct suggestion *suggestion, const char *candidate);

/* Adds "; did you mean 'NEAREST'?" to the failure, or else the choices, if they are few. */
void suggestion_append(const struct suggestion *suggestion);
#define fail_suggesting(suggestion, ...) \
    (failure_set(__VA_ARGS__), suggestion_append(suggestion), failure_result())

/* Whether a file's name ends with `ending`, such as ".lua", in any letter case. */
bool has_ending(const char *name, const char *ending);
