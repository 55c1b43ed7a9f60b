#include "job.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/pidfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cpu.h"
#include "common/memory.h"
#include "common/stop.h"

/* /sys shows the links of the namespace that mounted it, so the process gets mounts of its own.
 * That includes one for the BPF objects that libxdp pins, which would otherwise stay behind. */
static const char *enter_namespace(const void *context)
{
    pid_t owner = ((const struct job_request *)context)->joins;
    if (owner ? setns(pidfd_open(owner, 0), CLONE_NEWNET) : unshare(CLONE_NEWNET))
        return "entering a network namespace";
    if (unshare(CLONE_NEWNS) || mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL))
        return "making a mount namespace";
    if (mount("sysfs", "/sys", "sysfs", 0, NULL))
        return "mounting /sys";
    if (owner && mount("bpf", "/sys/fs/bpf", "bpf", 0, NULL))
        return "mounting /sys/fs/bpf";
    if (owner && mount("tmpfs", NAMESPACE_SCRATCH, "tmpfs", 0, "mode=700"))
        return "mounting " NAMESPACE_SCRATCH;
    return NULL;
}

static char *program_path(enum program program, const char *home)
{
    return program == PROGRAM_QEMU  ? format_text(QEMU)
           : program == PROGRAM_DUT ? format_text("%s/dut-config/fwdlab-dut", home)
                                    : format_text("%s/traffic-gen/fwdlab-gen", home);
}

/* A guest has nothing to undo, so QEMU is killed where an agent is given time. */
static bool start(const struct received_job *job, const char *home, struct process *process)
{
    const struct job_request *request = &job->request;
    AUTO_FREE char *path = program_path(request->program, home);
    AUTO_FREE const char **argv = allocate(job->argument_bytes + 2, sizeof *argv);
    argv[0] = path;
    for (size_t at = 0, count = 1; at < job->argument_bytes; at += strlen(argv[count++]) + 1)
        argv[count] = request->arguments + at;
    struct launch launch = {
        .argv = argv,
        .input = job->descriptors[1],
        .output = job->descriptors[2],
        .errors = job->descriptors[3],
        .death_signal = request->program == PROGRAM_QEMU ? SIGKILL : 0,
        .prepare = request->new_namespace || request->joins ? enter_namespace : NULL,
        .context = request,
    };
    memcpy(launch.files, &job->descriptors[4], sizeof launch.files);
    /* It has made no thread yet, so all of them inherit the CPU. */
    return process_start(&launch, process) &&
           (!request->pinned || cpu_dedicate(process->pid, request->cpu));
}

static int obey(const struct job_order *order, struct process *process)
{
    if (order->kind == ORDER_WAIT)
        return process_wait(process, order->timeout_ns);
    if (order->kind == ORDER_WAS_KILLED) {
        siginfo_t end = {0};
        wait_for(process->pidfd, POLLIN, order->timeout_ns);
        waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOHANG | WNOWAIT);
        return end.si_pid && end.si_code != CLD_EXITED;
    }
    kill(process->pid, order->signal_number);
    if (order->signal_number == SIGSTOP) /* it has left its CPU before we say so */
        waitid(P_PID, (id_t)process->pid, &(siginfo_t){0}, WSTOPPED | WEXITED | WNOWAIT);
    return 0;
}

void job_serve(struct received_job *job, const char *home)
{
    AUTO_CLOSE int socket = job->descriptors[0];
    struct process process = {0};
    struct job_start answer = {0};
    if (start(job, home, &process))
        answer.pid = process.pid;
    else
        snprintf(answer.error, sizeof answer.error, "%s", failure_message());
    for (size_t i = 1; i < JOB_DESCRIPTORS_MAX && job->descriptors[i]; i++)
        close(job->descriptors[i]);
    send(socket, &answer, sizeof answer, MSG_NOSIGNAL);
    struct job_order order;
    while (process.pid > 0 && TEMP_FAILURE_RETRY(read(socket, &order, sizeof order)) > 0) {
        int result = obey(&order, &process);
        send(socket, &result, sizeof result, MSG_NOSIGNAL);
    }
    if (process.pid > 0) /* fwdlab has gone, so an agent finds its input closed */
        kill(process.pid, job->request.program == PROGRAM_QEMU ? SIGKILL : SIGCONT);
    process_wait(&process, JOB_STOP_NS);
    free(job);
}
