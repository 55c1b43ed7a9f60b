#include "serve.h"

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "fail.h"
#include "stop.h"

static int64_t silence_ns = HEARTBEAT_LOST_NS;

void serve_without_heartbeats(void)
{
    silence_ns = INT64_C(365) * 24 * 3600 * SECOND_NS;
}

static struct channel replies;
static atomic_bool interrupted;

bool serve_was_interrupted(void)
{
    return interrupted;
}

void serve_notify(json_t *news)
{
    json_auto_t *body = json_pack("{s:o}", "progress", news);
    if (poll(&(struct pollfd){replies.output, POLLOUT, 0}, 1, 0) > 0 &&
        !channel_send(&replies, &(struct message){.body = body}, silence_ns))
        stop_request(SIGHUP);
}

/* A thread of its own reads the input, so that its end is noticed in the middle of a trial. */
struct inbox {
    struct channel channel;
    struct message request;
    sem_t filled, emptied;
};

static void *fill_inbox(void *argument)
{
    struct inbox *inbox = argument;
    struct message request;
    while (channel_receive(&inbox->channel, &request, silence_ns)) {
        interrupted = json_is_true(json_object_get(request.body, "interrupt"));
        if (interrupted) {
            message_free(&request);
            continue;
        }
        (void)TEMP_FAILURE_RETRY(sem_wait(&inbox->emptied));
        inbox->request = request;
        sem_post(&inbox->filled);
    }
    stop_request(SIGHUP);
    (void)TEMP_FAILURE_RETRY(sem_wait(&inbox->emptied));
    inbox->request = (struct message){0};
    sem_post(&inbox->filled);
    return NULL;
}

static json_t *perform(const struct message *request, const struct operation *operations,
                       size_t count)
{
    const char *name;
    if (!unpack(request->body, "{s:s}", "op", &name))
        return NULL;
    for (size_t i = 0; i < count; i++)
        if (strcmp(name, operations[i].name) == 0)
            return operations[i].run(request);
    failure_set("unknown operation '%s'", name);
    return NULL;
}

static struct attachment attached;

void serve_attach(struct attachment attachment)
{
    attached = attachment;
}

struct attachment serve_take_attachment(const struct message *request)
{
    struct attachment taken = request->attachment;
    ((struct message *)request)->attachment = (struct attachment){0};
    return taken;
}

static void reply(struct channel *channel, json_t *result)
{
    json_t *body = result ? json_pack("{s:o}", "ok", result)
                          : json_pack("{s:o, s:i}", "error", json_text(failure_message()), "code",
                                      failure_code());
    struct message message = {body, attached};
    attached = (struct attachment){0};
    if (!channel_send(channel, &message, silence_ns))
        stop_request(SIGHUP);
    message_free(&message);
}

void serve(const struct operation *operations, size_t count)
{
    setlocale(LC_CTYPE, "C.UTF-8");
    stop_on_signals();
    struct inbox inbox;
    channel_init(&inbox.channel, STDIN_FILENO, fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0));
    inbox.channel.attachment_bytes_max = /* a capture may fill the memory */
        (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    replies = inbox.channel;
    sem_init(&inbox.filled, 0, 0);
    sem_init(&inbox.emptied, 0, 1);
    pthread_t reader;
    thread_start(&reader, fill_inbox, &inbox);
    for (;;) {
        (void)TEMP_FAILURE_RETRY(sem_wait(&inbox.filled));
        struct message request = inbox.request;
        sem_post(&inbox.emptied);
        if (!request.body)
            break;
        reply(&replies, perform(&request, operations, count));
        message_free(&request);
    }
    pthread_join(reader, NULL);
}
