#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "file.h"
#include "memory.h"
#include "stop.h"

#define WIND_DOWN_NS (10 * SECOND_NS)
enum { PLACED_MAX = LAUNCH_FIRST_FILE + LAUNCH_FILES_MAX, STATUS_SIGNAL_BASE = 128 };

struct start_error {
    const char *step;
    int number;
};

/* Each goes out of the way first, since it may sit where another belongs. */
static bool place_descriptors(const struct launch *launch)
{
    int placed[PLACED_MAX] = {launch->input, launch->output, launch->errors};
    int count = LAUNCH_FIRST_FILE;
    for (; count < PLACED_MAX && launch->files[count - LAUNCH_FIRST_FILE]; count++)
        placed[count] = launch->files[count - LAUNCH_FIRST_FILE];
    for (int i = 0; i < count; i++)
        placed[i] = fcntl(placed[i], F_DUPFD_CLOEXEC, PLACED_MAX);
    for (int i = 0; i < count; i++)
        if (dup2(placed[i], i) < 0)
            return false;
    return true;
}

/* The kernel signals a pipe's readers when its last writer goes. Unlike PR_SET_PDEATHSIG, that
 * follows the parent's process and not its thread, and reaches a whole process group. */
static bool signal_on_close(int reader, int signal_number)
{
    return fcntl(reader, F_SETOWN, -getpid()) == 0 && fcntl(reader, F_SETSIG, signal_number) == 0 &&
           fcntl(reader, F_SETFL, O_ASYNC) == 0;
}

static const char *execute(const struct launch *launch, int reader)
{
    if (!launch->keeps_terminal)
        setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    reader = fcntl(reader, F_DUPFD, PLACED_MAX);
    if (!place_descriptors(launch) ||
        (launch->death_signal && !signal_on_close(reader, launch->death_signal)))
        return "passing its descriptors";
    const char *step = launch->prepare ? launch->prepare(launch->context) : NULL;
    if (!step)
        execvp(launch->argv[0], (char *const *)launch->argv);
    return step ?: "exec";
}

static _Noreturn void become(const struct launch *launch, int report, int reader)
{
    report = fcntl(report, F_DUPFD_CLOEXEC, PLACED_MAX);
    struct start_error error = {.step = execute(launch, reader)};
    error.number = errno;
    _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

bool process_start(const struct launch *launch, struct process *process)
{
    int report[2] = {-1, -1}, inherited[2];
    if (pipe2(report, O_CLOEXEC) < 0 || pipe2(inherited, O_CLOEXEC) < 0) {
        failure_set("cannot start %s: %m", launch->argv[0]);
        close_indirect(&report[0]);
        close_indirect(&report[1]);
        return false;
    }
    pid_t pid = fork();
    if (pid == 0)
        become(launch, report[1], inherited[0]);
    struct start_error error = {"fork", errno};
    *process = (struct process){pid, (int)syscall(SYS_pidfd_open, pid, 0), inherited[1]};
    close(report[1]);
    close(inherited[0]);
    ssize_t reported = TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error));
    close(report[0]);
    if (pid > 0 && reported == 0)
        return true;
    process_wait(process, SECOND_NS);
    bool is_absent = error.number == ENOENT && strcmp(error.step, "exec") == 0;
    return fail_as(is_absent ? FAILURE_UNSUPPORTED : FAILURE_OTHER, "cannot start %s: %s: %s",
                   launch->argv[0], error.step, strerror(error.number));
}

/* poll() wakes on this at the end of the process. The pipe tells only when all that hold it have
 * closed it, which ssh does at once and a daemon never. */
static int end_of(const struct process *process)
{
    return process->pidfd >= 0 ? process->pidfd : process->pipe;
}

static void await_or_kill(const struct process *process, int descriptor, int64_t timeout_ns)
{
    struct pollfd watched = {descriptor, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&watched, 1, (int)(timeout_ns / MILLISECOND_NS))) <= 0 &&
        kill(-process->pid, SIGKILL) < 0)
        kill(process->pid, SIGKILL); /* one that keeps the terminal leads no group */
}

int process_wait(struct process *process, int64_t timeout_ns)
{
    int status = 0;
    if (process->pid > 0) {
        await_or_kill(process, end_of(process), timeout_ns);
        (void)TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    }
    if (process->pid) {
        close_indirect(&process->pidfd);
        close(process->pipe);
    }
    process->pid = 0;
    return status;
}

bool process_complete(const struct launch *launch, int64_t timeout_ns, int *status)
{
    struct process process;
    if (!process_start(launch, &process))
        return false;
    bool ended = wait_for(end_of(&process), POLLIN, timeout_ns);
    if (launch->death_signal) {
        kill(-process.pid, launch->death_signal);
        await_or_kill(&process, process.pipe, WIND_DOWN_NS);
    }
    int how = process_wait(&process, 0);
    *status = WIFSIGNALED(how) ? STATUS_SIGNAL_BASE + WTERMSIG(how) : WEXITSTATUS(how);
    return ended;
}

static char *read_back(int descriptor)
{
    lseek(descriptor, 0, SEEK_SET);
    return descriptor_read_text(descriptor);
}

bool process_capture(struct launch launch, struct attachment input, int64_t timeout_ns,
                     struct printed *printed)
{
    AUTO_CLOSE int given = launch.input = file_in_memory("input");
    AUTO_CLOSE int output = launch.output = file_in_memory("output");
    AUTO_CLOSE int errors = launch.errors = file_in_memory("errors");
    if (pwrite(given, input.data ?: "", input.bytes, 0) != (ssize_t)input.bytes)
        return fail("cannot start %s: %m", launch.argv[0]);
    return process_complete(&launch, timeout_ns, &printed->status) &&
           (printed->output = read_back(output)) && (printed->errors = read_back(errors));
}

void printed_free(struct printed *printed)
{
    free(printed->output);
    free(printed->errors);
}

char *process_run(const char *const *argv, struct attachment input, int64_t timeout_ns)
{
    AUTO(printed_free) struct printed printed = {0};
    if (!process_capture((struct launch){.argv = argv}, input, timeout_ns, &printed))
        return NULL;
    if (printed.status == 0)
        return format_text("%s", printed.output);
    failure_set("%s%s%s", printed.errors, *printed.errors && *printed.output ? "\n" : "",
                printed.output);
    if (!*failure_message())
        failure_set("%s ended with status %d", argv[0], printed.status);
    return NULL;
}
