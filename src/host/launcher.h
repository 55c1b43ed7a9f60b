/* fwdlab's side of fwdlab-launcher, the one process beside the agents and QEMU that is root. Any
 * thread may call these, and a job outlives the thread that started it. */
#pragma once

#include "common/job.h"

/* Names the descriptor by which a child fwdlab shares our launcher. */
#define LAUNCHER_VARIABLE "FWDLAB_LAUNCHER_FD"

/* Makes sure of a launcher that is root, through sudo if we are not. Call it before the first job,
 * since sudo may ask for a password. */
bool launcher_start_as_root(void);
bool launcher_is_root(void);
/* Whether it has a capability such as CAP_NET_ADMIN. */
bool launcher_has(int capability);
/* For a child's LAUNCHER_VARIABLE. */
int launcher_socket(void);

/* All zeros is the generator, in the host's namespaces. */
struct job {
    enum program program;
    const char *const *arguments; /* may be NULL */
    bool new_namespace;
    pid_t joins;
    const int *cpu;              /* to pin it to, or NULL */
    int files[LAUNCH_FILES_MAX]; /* as in struct launch */
};

/* Returns a socket that stands for the running job, or -1. Without a launcher, it starts one with
 * our own rights. */
int job_start(const struct job *job, const int standard[3], pid_t *pid);
/* With SIGSTOP, it returns once the job has stopped. */
bool job_signal(int socket, int signal_number);
/* For a job that has closed its output: whether a signal ended it, or its launcher. */
bool job_was_killed(int socket);
/* As process_wait(). It closes the socket. */
int job_wait(int socket, int64_t timeout_ns);
