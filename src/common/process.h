/* Child processes, started from an argument vector and always waited for with a deadline. */
#pragma once

#include <sys/types.h>

#include "channel.h"

struct launch {
    const char *const *argv; /* argv[0] is looked up in PATH */
    int input, output, errors;
    /* Runs in the child before exec, so it may only make system calls. Returns NULL, or the name
     * of the one that failed. */
    const char *(*prepare)(const void *context);
    const void *context;
    bool drops_lifeline; /* it may close what it inherits, as ssh does, or pass it to a daemon */
};

struct process {
    pid_t pid;    /* 0 once it has been waited for */
    int lifeline; /* becomes readable when the process ends */
};

/* The child gets a session of its own, so that Ctrl-C reaches only its parent. */
bool process_start(const struct launch *launch, struct process *process);

/* Waits for the end, killing the process at the time-out. Returns waitpid()'s status. */
int process_wait(struct process *process, int64_t timeout_ns);

/* Runs a program to its end with `input` on standard input, and returns what it printed, which the
 * caller frees. If it fails, that text is the failure message; if it is absent, unsupported. */
char *process_run(const char *const *argv, struct attachment input, int64_t timeout_ns);
/* The same, with `launch`'s preparation. A request to stop kills the program. */
char *process_run_prepared(struct launch launch, struct attachment input, int64_t timeout_ns);

/* For the end of a preparation: the child is killed when the thread that started it ends. */
const char *process_die_with_parent(void);
