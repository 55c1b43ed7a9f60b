/* An argument vector that grows a word at a time. */
#pragma once

#include <stddef.h>

#include "common/fail.h"

/* Empty when all zeros. It holds copies of its words. */
struct command {
    const char **argv; /* ends with NULL, once it has a word */
    size_t count;
};

/* Adds one word, whatever spaces it has. */
void command_add(struct command *command, const char *format, ...) PRINTF_LIKE(2);
/* `words` ends with NULL. */
void command_add_all(struct command *command, const char *const *words);
void command_free(struct command *command);
