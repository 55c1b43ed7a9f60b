/* What fwdlab and fwdlab-launcher say to each other, over SOCK_SEQPACKET sockets.
 *
 * A request is one packet on the launcher's socket, and gets no answer there, so any thread or
 * process may send one. It carries descriptors: a new socket for all else about this job, the
 * job's standard three, and its files. */
#pragma once

#include "process.h"

/* The launcher starts nothing else. */
enum program { PROGRAM_GENERATOR, PROGRAM_DUT, PROGRAM_QEMU, PROGRAM_COUNT };

#define QEMU "qemu-system-x86_64"
/* In a job that joins a namespace, this is a folder of its own, which ends with it. */
#define NAMESPACE_SCRATCH "/dev/shm"

enum { JOB_DESCRIPTORS_MAX = 4 + LAUNCH_FILES_MAX, JOB_ARGUMENT_BYTES_MAX = 16384 };

struct job_request {
    enum program program;
    bool new_namespace; /* a network namespace with no name and no link to the host */
    pid_t joins;        /* or that of another job; or 0 for the host's */
    bool pinned;        /* to `cpu`, with all its threads */
    int cpu;
    char arguments[JOB_ARGUMENT_BYTES_MAX]; /* each ends with a zero; sent as far as it is used */
};

/* On the job's socket, the launcher first says whether it runs. */
struct job_start {
    pid_t pid; /* or 0; it is not used again until the job has been waited for */
    char error[512];
};

/* Each of these is answered with an int. */
struct job_order {
    enum {
        ORDER_SIGNAL,
        ORDER_WAIT,       /* as process_wait() */
        ORDER_WAS_KILLED, /* whether a signal has ended it, or does within the time */
    } kind;
    int signal_number;
    int64_t timeout_ns;
};

/* How long an agent may take to undo what it did. */
#define JOB_STOP_NS (20 * SECOND_NS)

/* The launcher's first packet. */
struct launcher_greeting {
    char version[32];
    uint64_t capabilities; /* a bit for each CAP_ constant that it has */
};
