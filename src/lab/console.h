/* What a guest's console says about its end. */
#pragma once

/* The last `count` lines of `text`, joined by `separator`. The caller frees each result. */
char *console_tail(const char *text, unsigned count, const char *separator);

/* One line for a record's reason: the kernel's first sign of a crash, and the last lines. */
char *console_summary(const char *text);
