#include "process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "file.h"
#include "memory.h"
#include "stop.h"

struct start_error {
    const char *step;
    int number;
};

static _Noreturn void become(const struct launch *launch, int report, int lifeline)
{
    setsid();
    dup2(launch->input, STDIN_FILENO);
    dup2(launch->output, STDOUT_FILENO);
    dup2(launch->errors, STDERR_FILENO);
    fcntl(lifeline, F_SETFD, 0);
    signal(SIGPIPE, SIG_DFL);
    const char *step = launch->prepare ? launch->prepare(launch->context) : NULL;
    if (!step)
        execvp(launch->argv[0], (char *const *)launch->argv);
    struct start_error error = {step ? step : "exec", errno};
    _exit(write(report, &error, sizeof error) < 0 ? 126 : 127);
}

/* Before Linux 5.3 the pipe must do. */
static void prefer_pidfd(struct process *process)
{
    int pidfd = (int)syscall(SYS_pidfd_open, process->pid, 0);
    if (pidfd < 0)
        return;
    close(process->lifeline);
    process->lifeline = pidfd;
}

bool process_start(const struct launch *launch, struct process *process)
{
    int report[2] = {-1, -1}, lifeline[2];
    if (pipe2(report, O_CLOEXEC) < 0 || pipe2(lifeline, O_CLOEXEC) < 0) {
        failure_set("cannot start %s: %m", launch->argv[0]);
        close_indirect(&report[0]);
        close_indirect(&report[1]);
        return false;
    }
    *process = (struct process){fork(), lifeline[0]};
    if (process->pid == 0)
        become(launch, report[1], lifeline[1]);
    struct start_error error = {"fork", errno};
    if (launch->drops_lifeline)
        prefer_pidfd(process);
    close(report[1]);
    close(lifeline[1]);
    ssize_t reported = TEMP_FAILURE_RETRY(read(report[0], &error, sizeof error));
    close(report[0]);
    if (process->pid > 0 && reported == 0)
        return true;
    process_wait(process, SECOND_NS);
    failure_set("cannot start %s: %s: %s", launch->argv[0], error.step, strerror(error.number));
    if (error.number == ENOENT)
        failure_mark(FAILURE_UNSUPPORTED);
    return false;
}

int process_wait(struct process *process, int64_t timeout_ns)
{
    int status = 0;
    if (process->pid > 0) {
        struct pollfd watched = {process->lifeline, POLLIN, 0};
        if (TEMP_FAILURE_RETRY(poll(&watched, 1, (int)(timeout_ns / MILLISECOND_NS))) <= 0)
            kill(-process->pid, SIGKILL);
        (void)TEMP_FAILURE_RETRY(waitpid(process->pid, &status, 0));
    }
    if (process->pid)
        close(process->lifeline);
    process->pid = 0;
    return status;
}

const char *process_die_with_parent(void)
{
    pid_t parent = getppid();
    return prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != parent ? "following its parent" : NULL;
}

char *process_run(const char *const *argv, struct attachment input, int64_t timeout_ns)
{
    return process_run_prepared((struct launch){.argv = argv}, input, timeout_ns);
}

char *process_run_prepared(struct launch launch, struct attachment input, int64_t timeout_ns)
{
    const char *const *argv = launch.argv;
    AUTO_CLOSE int given = memfd_create("input", MFD_CLOEXEC);
    AUTO_CLOSE int printed = memfd_create("output", MFD_CLOEXEC);
    if (pwrite(given, input.data ? input.data : "", input.bytes, 0) != (ssize_t)input.bytes) {
        failure_set("cannot start %s: %m", argv[0]);
        return NULL;
    }
    struct process process;
    launch.input = given;
    launch.output = launch.errors = printed;
    if (!process_start(&launch, &process))
        return NULL;
    wait_for(process.lifeline, POLLIN, timeout_ns);
    int status = process_wait(&process, 0);
    lseek(printed, 0, SEEK_SET);
    char *text = descriptor_read_text(printed);
    if (status == 0 || !text)
        return text;
    if (WIFSIGNALED(status))
        failure_set("%s hung or crashed (%s)", argv[0], strsignal(WTERMSIG(status)));
    else
        failure_set("%s", text);
    free(text);
    return NULL;
}
