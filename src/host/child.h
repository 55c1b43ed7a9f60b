/* The programs that fetch, build or bisect kernels. They end with all their own children when
 * fwdlab is interrupted or killed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct child {
    const char *const *argv;
    const char *folder; /* NULL for the current one */
    int output, errors;
    int64_t timeout_ns;
    bool shares_launcher; /* for another fwdlab, which so needs no sudo of its own */
};

/* Gives the exit status, or 128 plus the signal that ended it. A program that is absent gives 127.
 * Fails if it could not be tried or ran out of time, or a stop was requested. */
bool child_run(const struct child *child, int *status);

/* What a program printed on standard output, which the caller frees. If its status is not 0, what
 * it printed on standard error gives the failure message. `folder` may be NULL. */
char *child_read(const char *const *argv, const char *folder);
/* The same, where the output is of no interest. */
bool child_do(const char *const *argv, const char *folder);

/* The line of a log that best explains a failure. It points into `log`, which it cuts up. */
const char *log_cause(char *log);
