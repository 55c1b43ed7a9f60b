/* The one error convention: a function that can fail returns false or NULL, having called fail().
 * Callers may add context on the way up, and the outermost one shows the message, once. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(at) __attribute__((format(printf, at, (at) + 1)))

/* What a caller may branch on; it never looks at a message's words. An agent's reply carries it. */
enum failure_code {
    FAILURE_OTHER,
    FAILURE_UNSUPPORTED,  /* a feature that the other side lacks, not a fault */
    FAILURE_NO_SUCH_NAME, /* the same for a setting's name, which may also be mistyped */
    FAILURE_BAD_USAGE,    /* what was asked for is wrong on any machine */
    FAILURE_NO_LINK,      /* a port has no link, or nothing answers across it */
    FAILURE_AGENT_LOST,   /* an agent, or its guest, has ended or hangs */
};

/* Replaces this thread's message, and its code with FAILURE_OTHER. The old message may be one of
 * the arguments. */
void failure_set(const char *format, ...) PRINTF_LIKE(1);
/* These put "CONTEXT: " before the message and text after it, and keep the code. */
void failure_prepend(const char *format, ...) PRINTF_LIKE(1);
void failure_append(const char *format, ...) PRINTF_LIKE(1);
void failure_mark(enum failure_code code);

static inline bool failure_result(void)
{
    return false;
}

/* Each of these is an expression that is false. "%m" gives the text of errno. */
#define fail(...) (failure_set(__VA_ARGS__), failure_result())
#define fail_context(...) (failure_prepend(__VA_ARGS__), failure_result())
#define fail_as(code, ...) (failure_set(__VA_ARGS__), failure_mark(code), failure_result())
#define fail_unsupported(...) fail_as(FAILURE_UNSUPPORTED, __VA_ARGS__)

const char *failure_message(void);
enum failure_code failure_code(void);

/* Whether the failure makes a cell `skipped`. */
static inline bool failure_is_unsupported(void)
{
    return failure_code() == FAILURE_UNSUPPORTED || failure_code() == FAILURE_NO_SUCH_NAME;
}
