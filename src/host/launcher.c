#include "launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/memory.h"
#include "shipped.h"

#define PROGRAM "src/launcher/fwdlab-launcher"
#define PASSWORD_NS (3600 * SECOND_NS)
#define ANSWER_NS (60 * SECOND_NS)
#define PACKETS (SOCK_SEQPACKET | SOCK_CLOEXEC)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    int socket; /* 0 before it has started */
    bool is_root;
    uint64_t capabilities;
    struct process process; /* unless sudo or another fwdlab started it */
} launcher;

/* A stop does not end this wait, since winding down needs the launcher too. */
static bool receive(int socket, void *packet, size_t bytes, int flags, int64_t timeout_ns)
{
    struct pollfd watched = {socket, POLLIN, 0};
    return (TEMP_FAILURE_RETRY(poll(&watched, 1, (int)(timeout_ns / MILLISECOND_NS))) > 0 &&
            recv(socket, packet, bytes, flags) == (ssize_t)bytes) ||
           fail("fwdlab-launcher has ended, or does not answer");
}

/* The greeting is left where it is, for a child that shares the socket. */
static bool adopt(int socket, bool is_root)
{
    struct launcher_greeting greeting;
    if (!receive(socket, &greeting, sizeof greeting, MSG_PEEK, ANSWER_NS) ||
        (strcmp(greeting.version, FWDLAB_VERSION) != 0 &&
         !fail("fwdlab-launcher is of version %s", greeting.version))) {
        close(socket);
        return false;
    }
    launcher.socket = socket;
    launcher.is_root = is_root;
    launcher.capabilities = greeting.capabilities;
    return true;
}

static void stop(void)
{
    if (launcher.socket)
        close(launcher.socket);
    launcher.socket = 0;
    process_wait(&launcher.process, SECOND_NS);
}

static bool start_directly(void)
{
    static bool stops_at_exit;
    stops_at_exit = stops_at_exit || atexit(stop) == 0;
    int ends[2];
    if (socketpair(AF_UNIX, PACKETS, 0, ends) < 0)
        return fail("cannot start fwdlab-launcher: %m");
    AUTO_FREE char *program = shipped_path(PROGRAM);
    bool started = process_start(&(struct launch){.argv = (const char *[]){program, NULL},
                                                  .input = ends[1],
                                                  .output = STDERR_FILENO,
                                                  .errors = STDERR_FILENO},
                                 &launcher.process);
    close(ends[1]);
    if (started)
        return adopt(ends[0], geteuid() == 0);
    close(ends[0]);
    return false;
}

/* Anybody may call an abstract socket. */
static int accept_root(int listener)
{
    for (int connection; (connection = accept4(listener, NULL, NULL, SOCK_CLOEXEC)) >= 0;) {
        struct ucred peer;
        if (getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) ==
                0 &&
            peer.uid == 0)
            return connection;
        close(connection);
    }
    return -1;
}

static bool start_through(const char *sudo)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, PACKETS | SOCK_NONBLOCK, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX}; /* with no name, the kernel picks one */
    if (bind(listener, (struct sockaddr *)&address, sizeof address.sun_family) < 0 ||
        getsockname(listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) < 0 ||
        listen(listener, SOMAXCONN) < 0)
        return fail("cannot make a socket: %m");
    AUTO_FREE char *program = shipped_path(PROGRAM), *user = format_text("%u", geteuid());
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct launch launch = {.argv =
                                (const char *[]){sudo, program, address.sun_path + 1, user, NULL},
                            .input = nothing,
                            .output = STDERR_FILENO,
                            .errors = STDERR_FILENO,
                            .keeps_terminal = true};
    int status;
    if (!process_complete(&launch, PASSWORD_NS, &status))
        return false;
    int connection = accept_root(listener);
    return connection >= 0 ? adopt(connection, true)
                           : fail("%s did not run %s as root (status %d)", sudo, program, status);
}

static bool start_as_root(void)
{
    const char *shared = getenv(LAUNCHER_VARIABLE), *sudo = getenv("FWDLAB_SUDO") ?: "sudo";
    stop();
    int inherited = shared ? atoi(shared) : -1;
    unsetenv(LAUNCHER_VARIABLE);
    if (fcntl(inherited, F_SETFD, FD_CLOEXEC) == 0)
        return adopt(inherited, true);
    if (geteuid() == 0)
        return start_directly();
    return (*sudo ? start_through(sudo) : fail("FWDLAB_SUDO is empty, so run fwdlab with sudo")) ||
           fail_context("this lab takes root");
}

bool launcher_start_as_root(void)
{
    pthread_mutex_lock(&lock);
    bool runs = (launcher.socket && launcher.is_root) || start_as_root();
    pthread_mutex_unlock(&lock);
    return runs;
}

bool launcher_is_root(void)
{
    return launcher.is_root;
}

bool launcher_has(int capability)
{
    return launcher.capabilities >> capability & 1;
}

int launcher_socket(void)
{
    return launcher.socket;
}

/* Returns the size of the packet, or 0. */
static size_t pack(const struct job *job, struct job_request *request)
{
    *request = (struct job_request){job->program, job->new_namespace,       job->joins,
                                    job->cpu,     job->cpu ? *job->cpu : 0, ""};
    char *end = request->arguments;
    for (const char *const *word = job->arguments; word && *word; word++) {
        if (strlen(*word) + 2 > (size_t)(request->arguments + sizeof request->arguments - end))
            return fail("a command line is longer than %zu bytes", sizeof request->arguments);
        end = stpcpy(end, *word) + 1;
    }
    return (size_t)(end - (char *)request);
}

/* One that was killed is replaced, unless that would take a password or root that we gave up. */
static bool keep_running(void)
{
    bool has_ended = launcher.socket && poll(&(struct pollfd){launcher.socket, 0, 0}, 1, 0) > 0;
    if (has_ended && launcher.is_root && geteuid() != 0)
        return fail("fwdlab-launcher has ended; run the same command again with --out to go on");
    if (has_ended)
        stop();
    return launcher.socket || start_directly();
}

static bool send_request(const struct job *job, int answers, const int standard[3])
{
    struct job_request request;
    struct iovec body = {&request, pack(job, &request)};
    int descriptors[JOB_DESCRIPTORS_MAX] = {answers, standard[0], standard[1], standard[2]};
    size_t count = 4;
    for (size_t i = 0; i < LAUNCH_FILES_MAX && job->files[i]; i++)
        descriptors[count++] = job->files[i];
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof descriptors)] = {0};
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = CMSG_LEN(count * sizeof(int))};
    struct cmsghdr *rights = CMSG_FIRSTHDR(&packet);
    *rights = (struct cmsghdr){packet.msg_controllen, SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(rights), descriptors, count * sizeof(int));
    pthread_mutex_lock(&lock);
    bool sent = body.iov_len && keep_running() &&
                (TEMP_FAILURE_RETRY(sendmsg(launcher.socket, &packet, MSG_NOSIGNAL)) >= 0 ||
                 fail("cannot reach fwdlab-launcher: %m"));
    pthread_mutex_unlock(&lock);
    return sent;
}

int job_start(const struct job *job, const int standard[3], pid_t *pid)
{
    int ends[2];
    if (socketpair(AF_UNIX, PACKETS, 0, ends) < 0) {
        failure_set("cannot make a socket: %m");
        return -1;
    }
    bool sent = send_request(job, ends[1], standard);
    close(ends[1]);
    struct job_start answer;
    if (sent && receive(ends[0], &answer, sizeof answer, 0, ANSWER_NS) &&
        (answer.pid || fail("%s", answer.error))) {
        *pid = answer.pid;
        return ends[0];
    }
    close(ends[0]);
    return -1;
}

static bool give_order(int socket, struct job_order order, int *result)
{
    send(socket, &order, sizeof order, MSG_NOSIGNAL); /* if that fails, so does the answer */
    return receive(socket, result, sizeof *result, 0, ANSWER_NS + order.timeout_ns);
}

bool job_signal(int socket, int signal_number)
{
    return give_order(socket, (struct job_order){ORDER_SIGNAL, .signal_number = signal_number},
                      &(int){0});
}

bool job_was_killed(int socket)
{
    int answer;
    return !give_order(socket, (struct job_order){ORDER_WAS_KILLED, .timeout_ns = SECOND_NS},
                       &answer) ||
           answer;
}

int job_wait(int socket, int64_t timeout_ns)
{
    int status = 0;
    give_order(socket, (struct job_order){ORDER_WAIT, .timeout_ns = timeout_ns}, &status);
    close(socket);
    return status;
}
