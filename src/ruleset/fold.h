/* Folds a ruleset's addresses as the table's and the traffic's are, so that its sets match what
 * they would in production. */
#pragma once

#include <stddef.h>

struct folding {
    size_t folded;
    size_t merged; /* list elements that then repeated an earlier one, and were removed */
};

/* The new text, with each rule on the same line. The caller frees it. */
char *ruleset_fold(const char *text, struct folding *folding);
