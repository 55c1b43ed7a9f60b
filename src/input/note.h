/* Sentences that say what was left out of an input, or changed in it. */
#pragma once

#include <stddef.h>

/* Adds "WORDS: COUNT" to a list that starts as NULL, unless the count is 0. */
void note_count(char **note, const char *words, size_t count);
