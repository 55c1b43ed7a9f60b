/* Child processes, started from an argument vector and always waited for with a deadline. Any
 * thread may start one, and another may wait for it. */
#pragma once

#include <sys/types.h>

#include "channel.h"

enum { LAUNCH_FIRST_FILE = 3, LAUNCH_FILES_MAX = 5 };

struct launch {
    const char *const *argv; /* argv[0] is looked up in PATH */
    int input, output, errors;
    int files[LAUNCH_FILES_MAX]; /* become descriptors 3 and up; a 0 ends them */
    /* If set, the child's process group gets this signal once the child has been waited for, or
     * when we end, by kill -9 too. The child must keep the descriptors that it inherits. */
    int death_signal;
    bool keeps_terminal; /* otherwise it gets a session of its own, and Ctrl-C reaches only us */
    /* Runs in the child before exec, so it may only make system calls. Returns NULL, or the name
     * of the one that failed. */
    const char *(*prepare)(const void *context);
    const void *context;
};

struct process {
    pid_t pid; /* 0 once it has been waited for */
    int pidfd; /* -1 before Linux 5.3 */
    int pipe;  /* the writing end of one that the child and its own children inherit */
};

/* An absent program is FAILURE_UNSUPPORTED. */
bool process_start(const struct launch *launch, struct process *process);

/* Waits for the end, killing the process at the time-out. Returns waitpid()'s status. */
int process_wait(struct process *process, int64_t timeout_ns);

/* Runs a program to its end, and gives its exit status, or 128 plus the signal that ended it.
 * Fails if it did not start, ran out of time, or a stop was requested. */
bool process_complete(const struct launch *launch, int64_t timeout_ns, int *status);

struct printed {
    char *output, *errors;
    int status;
};

/* The same with `input` on standard input, keeping what it prints. */
bool process_capture(struct launch launch, struct attachment input, int64_t timeout_ns,
                     struct printed *printed);
void printed_free(struct printed *printed);

/* Returns a program's standard output, which the caller frees. If its status is not 0, all that it
 * printed is the failure message. */
char *process_run(const char *const *argv, struct attachment input, int64_t timeout_ns);
