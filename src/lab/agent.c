#include "agent.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"

enum { LOG_TAIL_BYTES = 600, PIPE_BYTES = 1 << 20 };

static void *send_heartbeats(void *argument)
{
    struct agent *agent = argument;
    while (!agent->is_guest && !semaphore_wait(&agent->stopping, HEARTBEAT_NS)) {
        pthread_mutex_lock(&agent->sending);
        ssize_t written = write(agent->channel.output, "\n", 1);
        (void)written; /* the next request finds out */
        pthread_mutex_unlock(&agent->sending);
    }
    return NULL;
}

static bool start_process(struct agent *agent, const struct job *job, const char *const *argv,
                          const int standard[3])
{
    if (!job)
        return process_start(
            &(struct launch){argv, standard[0], standard[1], .errors = standard[2]},
            &agent->process);
    agent->is_guest = job->program == PROGRAM_QEMU;
    agent->job = job_start(job, standard, &agent->process.pid);
    return agent->job >= 0;
}

static bool start(struct agent *agent, const char *role, const struct job *job,
                  const char *const *argv)
{
    int requests[2], replies[2];
    if (pipe2(requests, O_CLOEXEC) < 0 || pipe2(replies, O_CLOEXEC) < 0)
        return fail("cannot start %s: %m", role);
    fcntl(requests[1], F_SETPIPE_SZ, PIPE_BYTES);
    *agent = (struct agent){.role = role, .log = memfd_create("log", MFD_CLOEXEC)};
    channel_init(&agent->channel, replies[0], requests[1]);
    bool started = start_process(agent, job, argv, (int[]){requests[0], replies[1], agent->log});
    close(requests[0]);
    close(replies[1]);
    if (!started) {
        close(requests[1]);
        close(replies[0]);
        close(agent->log);
        *agent = (struct agent){0};
        return fail("%s", failure_message()); /* never a mere lack of a feature */
    }
    pthread_mutex_init(&agent->sending, NULL);
    sem_init(&agent->stopping, 0, 0);
    thread_start(&agent->heart, send_heartbeats, agent);
    return true;
}

bool agent_start(struct agent *agent, const char *role, struct job job)
{
    return start(agent, role, &job, NULL);
}

bool agent_start_remote(struct agent *agent, const char *role, const char *const *argv)
{
    return start(agent, role, NULL, argv);
}

static bool set_paused(struct agent *agent, bool paused)
{
    if (agent->is_guest)
        return job_signal(agent->job, paused ? SIGSTOP : SIGCONT);
    return agent->has_forwarder &&
           agent_tell(agent, "forwarder_state", json_pack("{s:b}", "paused", paused));
}

void agent_pause(struct agent *agent)
{
    agent->paused = agent->paused || set_paused(agent, true);
}

void agent_resume(struct agent *agent)
{
    if (!agent->paused)
        return;
    agent->paused = false;
    set_paused(agent, false);
}

static char *read_log(const struct agent *agent)
{
    return file_read_text("/proc/self/fd/%d", agent->log);
}

void agent_stop(struct agent *agent)
{
    if (!agent_running(agent))
        return;
    sem_post(&agent->stopping);
    pthread_join(agent->heart, NULL);
    close(agent->channel.output);
    bool hung = agent->lost && !agent->channel.closed && !stop_requested();
    int64_t timeout_ns = agent->is_guest ? 0 : hung ? SECOND_NS : JOB_STOP_NS;
    int status =
        agent->job ? job_wait(agent->job, timeout_ns) : process_wait(&agent->process, timeout_ns);
    if (status && !agent->lost && !agent->is_guest) {
        AUTO_FREE char *log = read_log(agent);
        fprintf(stderr, "fwdlab: %s did not end cleanly\n%s\n", agent->role, log ? log : "");
    }
    close(agent->channel.input);
    close(agent->log);
    *agent = (struct agent){0};
}

/* Adds the end of what the agent printed, which is where a library says what went wrong. */
static void add_log(const struct agent *agent)
{
    AUTO_FREE char *log = read_log(agent);
    const char *tail = log ? log + strlen(log) - MIN(strlen(log), LOG_TAIL_BYTES) : "";
    for (char *newline = log; newline && (newline = strchr(newline, '\n'));)
        *newline = ' ';
    failure_append("%s%s", *tail ? "; it printed: " : "", tail);
}

/* QEMU exits in good order when its guest panics. */
static bool lose(struct agent *agent)
{
    agent->lost = true;
    agent->broke =
        agent->job && (!agent->is_guest || (agent->channel.closed && job_was_killed(agent->job)));
    if (agent->channel.closed)
        failure_set("%s ended unexpectedly",
                    agent->is_guest && agent->broke ? "QEMU" : agent->role);
    else
        failure_prepend("%s", agent->role);
    add_log(agent);
    failure_mark(FAILURE_AGENT_LOST);
    return false;
}

bool agent_check(struct agent *agent)
{
    if (!agent_running(agent) || agent->lost ||
        poll(&(struct pollfd){agent->channel.input, 0, 0}, 1, 0) <= 0)
        return true;
    agent->channel.closed = true;
    return lose(agent);
}

static bool send_message(struct agent *agent, const struct message *message, int64_t timeout_ns)
{
    pthread_mutex_lock(&agent->sending);
    bool sent = channel_send(&agent->channel, message, timeout_ns);
    pthread_mutex_unlock(&agent->sending);
    return sent;
}

/* Whether `input` or a signal came before the agent's next message. */
static bool is_woken(const struct channel *channel, int input)
{
    struct pollfd watched[] = {{channel->input, POLLIN, 0}, {input, POLLIN, 0}};
    return input >= 0 && channel->start == channel->end && !stop_requested() &&
           poll(watched, 2, REQUEST_TIMEOUT_NS / MILLISECOND_NS) && !watched[0].revents;
}

static bool await_reply(struct agent *agent, struct message *reply, int64_t timeout_ns)
{
    const struct listener *listener = agent->listener;
    for (bool interrupted = false, is_first = true;; is_first = false, message_free(reply)) {
        bool woken =
            listener && !interrupted && (is_first || is_woken(&agent->channel, listener->input));
        if (!woken && !channel_receive(&agent->channel, reply, timeout_ns))
            return false;
        const json_t *progress = json_object_get(reply->body, "progress");
        if (!listener || (!woken && !progress))
            return true;
        if (listener->hear(listener->context, progress) || interrupted)
            continue;
        json_auto_t *body = json_pack("{s:b}", "interrupt", true);
        interrupted = true;
        timeout_ns = REQUEST_TIMEOUT_NS;
        if (!send_message(agent, &(struct message){.body = body}, timeout_ns)) {
            message_free(reply);
            return false;
        }
    }
}

static bool exchange(struct agent *agent, const struct message *request, struct message *reply,
                     int64_t timeout_ns)
{
    if (agent->lost || !agent_running(agent))
        return fail_as(FAILURE_AGENT_LOST, "%s is not running",
                       agent->role ? agent->role : "an agent");
    agent_resume(agent);
    bool sent = !json_object_get(request->body, "op") || send_message(agent, request, timeout_ns);
    if (sent && await_reply(agent, reply, timeout_ns))
        return true;
    return lose(agent);
}

json_t *agent_fetch(struct agent *agent, struct request request, struct attachment *attachment)
{
    json_auto_t *body = request.members ? request.members : json_object();
    if (request.operation)
        json_object_set_new(body, "op", json_string(request.operation));
    AUTO(message_free) struct message reply = {0};
    bool answered = exchange(agent, &(struct message){body, request.attachment}, &reply,
                             REQUEST_TIMEOUT_NS + request.lasts_ns);
    json_t *result = json_incref(json_object_get(reply.body, "ok"));
    if (answered && !result) {
        const char *error = json_string_value(json_object_get(reply.body, "error"));
        failure_set("%s", error ? error : "a malformed reply");
        add_log(agent);
        failure_mark((enum failure_code)json_get_count(reply.body, "code"));
    }
    if (result && attachment) {
        *attachment = reply.attachment;
        reply.attachment = (struct attachment){0};
    }
    agent->erred |= !result;
    return result;
}

json_t *agent_request(struct agent *agent, struct request request)
{
    return agent_fetch(agent, request, NULL);
}

json_t *agent_ask(struct agent *agent, const char *operation, json_t *members)
{
    return agent_request(agent, (struct request){.operation = operation, .members = members});
}

bool agent_tell(struct agent *agent, const char *operation, json_t *members)
{
    json_auto_t *result = agent_ask(agent, operation, members);
    return result;
}
