/* fwdlab-launcher: starts the agents and QEMU for one fwdlab, which so needs no root itself. It
 * ends once fwdlab and all its jobs have. */
#include <err.h>
#include <errno.h>
#include <libgen.h>
#include <linux/capability.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/stop.h"
#include "job.h"

static char *home;
static sem_t ended; /* posted for each job */

/* sudo passes no socket on, so we call the abstract one that fwdlab listens on. Then sudo may end:
 * if it stayed, it would hold the terminal and take part in Ctrl-C. */
static void call_back(const char *name, uid_t user)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "%s", name);
    socklen_t length = (socklen_t)(sizeof address.sun_family + 1 + strlen(address.sun_path + 1));
    AUTO_CLOSE int connection = socket(AF_UNIX, SOCK_SEQPACKET, 0);
    struct ucred peer;
    if (connect(connection, (struct sockaddr *)&address, length) < 0 ||
        getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) < 0)
        err(EXIT_FAILURE, "cannot reach fwdlab");
    if (peer.uid != user)
        errx(EXIT_FAILURE, "the socket belongs to user %u, not to %u", peer.uid, user);
    if (daemon(false, false) < 0 || dup2(connection, STDIN_FILENO) < 0)
        err(EXIT_FAILURE, "cannot leave sudo");
}

static bool greet(void)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
    syscall(SYS_capget, &header, sets);
    struct launcher_greeting greeting = {FWDLAB_VERSION,
                                         (uint64_t)sets[1].effective << 32 | sets[0].effective};
    return send(STDIN_FILENO, &greeting, sizeof greeting, MSG_NOSIGNAL) > 0;
}

/* NULL once fwdlab has gone. */
static struct received_job *receive(void)
{
    struct received_job *job = allocate(1, sizeof *job);
    _Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof job->descriptors)];
    struct iovec body = {&job->request, sizeof job->request - 1}; /* a zero ends the arguments */
    struct msghdr packet = {.msg_iov = &body,
                            .msg_iovlen = 1,
                            .msg_control = control,
                            .msg_controllen = sizeof control};
    ssize_t bytes = TEMP_FAILURE_RETRY(recvmsg(STDIN_FILENO, &packet, MSG_CMSG_CLOEXEC));
    bytes -= (ssize_t)offsetof(struct job_request, arguments);
    const struct cmsghdr *rights = bytes >= 0 ? CMSG_FIRSTHDR(&packet) : NULL;
    if (!rights || packet.msg_flags & MSG_CTRUNC) {
        free(job);
        return NULL;
    }
    memcpy(job->descriptors, CMSG_DATA(rights), rights->cmsg_len - CMSG_LEN(0));
    job->argument_bytes = (size_t)bytes;
    return job;
}

static void *serve_in_thread(void *job)
{
    pthread_detach(pthread_self());
    job_serve(job, home);
    sem_post(&ended);
    return NULL;
}

int main(int argc, char **argv)
{
    sigset_t
        all; /* a signal to all of a session or a batch job leaves the winding down to fwdlab */
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    closefrom(STDERR_FILENO + 1);
    home = realpath("/proc/self/exe", NULL);
    if (argc == 3)
        call_back(argv[1], (uid_t)atol(argv[2]));
    if (!home || !greet())
        errx(2, "fwdlab starts this program");
    dirname(dirname(dirname(home)));
    sem_init(&ended, 0, 0);
    size_t jobs = 0;
    for (struct received_job *job; (job = receive()); jobs++)
        thread_start(&(pthread_t){0}, serve_in_thread, job);
    close(STDIN_FILENO);
    while (jobs--)
        sem_wait(&ended);
    return EXIT_SUCCESS;
}
