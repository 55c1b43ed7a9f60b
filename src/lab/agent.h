/* An agent, seen from fwdlab: a process that answers requests on a pair of pipes. */
#pragma once

#include <pthread.h>
#include <semaphore.h>

#include "host/launcher.h"

#define REQUEST_TIMEOUT_NS (60 * SECOND_NS)

/* Follows a request until its reply. `hear` gets the agent's progress, and NULL at first, after a
 * signal and when `input` can be read. The first time that it returns false, the agent is
 * interrupted. */
struct listener {
    bool (*hear)(void *context, const json_t *progress);
    void *context;
    int input; /* a descriptor, or -1 */
};

/* Not running when all zeros. */
struct agent {
    const char *role;       /* for messages: "the tester" */
    struct process process; /* of a job, only the pid */
    int job;                /* its socket, if the launcher started it; or 0 */
    bool is_guest, has_forwarder, paused;
    struct channel channel;
    int log;    /* what it has written to standard error */
    bool lost;  /* it ended, hung or was interrupted, so it takes no more requests */
    bool erred; /* a request to it has failed */
    bool broke; /* it was lost through this machine's fault, and not a guest's or a remote one's */
    const struct listener *listener; /* of the next requests, or NULL */
    pthread_t heart;
    pthread_mutex_t sending;
    sem_t stopping;
};

/* On this machine, through the launcher; and on another, through a command such as ssh. */
bool agent_start(struct agent *agent, const char *role, struct job job);
bool agent_start_remote(struct agent *agent, const char *role, const char *const *argv);

/* Takes a guest or a DUT's forwarder off its CPU, for any length of time, and lets it go on; a
 * request does the latter too. Other agents use no CPU between requests, and are left alone. If
 * either fails, the next request finds out why. */
void agent_pause(struct agent *agent);
void agent_resume(struct agent *agent);

/* Closes its input, so that it undoes what it did, and waits for its end. A guest is killed. */
void agent_stop(struct agent *agent);

static inline bool agent_running(const struct agent *agent)
{
    return agent->process.pid > 0;
}

/* Fails if an agent that was started has ended since, and marks it as lost. */
bool agent_check(struct agent *agent);

struct request {
    const char *operation; /* NULL sends nothing, and waits for an agent that speaks first */
    json_t *members;       /* stolen; may be NULL */
    struct attachment attachment;
    int64_t lasts_ns; /* how much longer than REQUEST_TIMEOUT_NS it may take */
};

/* Returns the result, which the caller releases, or NULL. */
json_t *agent_request(struct agent *agent, struct request request);
/* The same, and with a result it gives the reply's attachment, whose data the caller frees. */
json_t *agent_fetch(struct agent *agent, struct request request, struct attachment *attachment);

/* The same for a plain request, and for one whose result is of no interest. */
json_t *agent_ask(struct agent *agent, const char *operation, json_t *members);
bool agent_tell(struct agent *agent, const char *operation, json_t *members);
