/* The programs that a build or a bisection runs. They run as the user who called sudo, and end with
 * all their own children when fwdlab is interrupted or killed. */
#pragma once

#include <stdbool.h>

struct child {
    const char *const *argv;
    const char *folder; /* NULL for the current one */
    int output, errors;
    bool keeps_root;
};

/* Gives the exit status, or 128 plus the signal that ended it. A program that is absent gives 127.
 * Fails if it could not be tried, or a stop was requested. */
bool child_run(const struct child *child, int *status);

/* What a program printed on standard output, which the caller frees. If its status is not 0, what
 * it printed on standard error is the failure message. */
char *child_read(const char *const *argv);

/* The line of a log that best explains a failure. It points into `log`, which it cuts up. */
const char *log_cause(char *log);
