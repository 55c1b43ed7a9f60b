/* The one error convention: a function that can fail returns false or NULL, having called fail().
 * Callers may add context on the way up, and the outermost one shows the message, once. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* Replaces this thread's message. The old message may be one of the arguments. */
void failure_set(const char *format, ...) PRINTF_LIKE(1);
/* Puts "CONTEXT: " before this thread's message. */
void failure_prepend(const char *format, ...) PRINTF_LIKE(1);
/* Marks this thread's failure as a feature that the other side lacks, not as a fault. */
void failure_mark_unsupported(void);

static inline bool failure_result(void)
{
    return false;
}

/* Each of these is an expression that is false. "%m" gives the text of errno. */
#define fail(...) (failure_set(__VA_ARGS__), failure_result())
#define fail_context(...) (failure_prepend(__VA_ARGS__), failure_result())
#define fail_unsupported(...) \
    (failure_set(__VA_ARGS__), failure_mark_unsupported(), failure_result())

const char *failure_message(void);
bool failure_is_unsupported(void);
