/* The main loop of an agent: answers requests on standard input until the controller goes away. */
#pragma once

#include "channel.h"

/* A request is {"op": NAME, ...}. The reply is {"ok": RESULT}, or {"error": TEXT, "code":
 * FAILURE_CODE} where `run` returned NULL. A long operation watches stop_requested(). */
struct operation {
    const char *name;
    json_t *(*run)(const struct message *request);
};

/* Returns when the input closes, heartbeats stop, or a signal asks for it. Meanwhile, anything
 * that a library prints on standard output goes to standard error. */
void serve(const struct operation *operations, size_t count);

/* For a guest, which may be paused for any time, and is killed when its controller goes. */
void serve_without_heartbeats(void);

/* For an operation: its reply carries these bytes, which are freed once they are sent. */
void serve_attach(struct attachment attachment);

/* For a long operation: sends {"progress": NEWS} before its reply, unless that would mean waiting.
 * It steals `news`. */
void serve_notify(json_t *news);
/* Whether {"interrupt": true}, which gets no reply, has come since the operation's request. */
bool serve_was_interrupted(void);

/* For an operation that keeps the bytes of its request, which are from allocate_huge(). */
struct attachment serve_take_attachment(const struct message *request);

/* The result of an operation that has nothing to report. */
static inline json_t *result_of(bool succeeded)
{
    return succeeded ? json_object() : NULL;
}
