#include "forwarder.h"

#include <net/if.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/param.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/cpu.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/nic_statistics.h"
#include "common/process.h"
#include "common/stop.h"
#include "link/names.h"
#include "link/tasks.h"

#define EARLY_END_NS (200 * MILLISECOND_NS)
enum { LOG_TAIL_BYTES = 400, STATUS_NOT_FOUND = 127 };

static struct {
    struct process process;
    int log;
    json_t *threads; /* of its process group, once it forwards */
} forwarder;

/* Routers stand side by side, so each forwarder gets its own folders for sockets and pinned maps.
 */
static const char *prepare(const void *cpu)
{
    if (unshare(CLONE_NEWNS) || mount("tmpfs", "/run", "tmpfs", 0, NULL) ||
        mount("tmpfs", "/dev/shm", "tmpfs", 0, NULL) || mount("bpf", "/sys/fs/bpf", "bpf", 0, NULL))
        return "mounting its own folders";
    return cpu_dedicate(0, *(const int *)cpu) ? NULL : "taking the router's core";
}

/* A NIC's interrupt does not wait for a polling program's time slice to end, and a ring would not
 * last that long. */
static bool let_preempt(const json_t *napi_threads)
{
    for (size_t i = 0; i < json_array_size(napi_threads); i++) {
        pid_t thread = (pid_t)json_integer_value(json_array_get(napi_threads, i));
        if (thread && sched_setscheduler(thread, SCHED_FIFO, &(struct sched_param){1}) < 0)
            return fail_unsupported("cannot give the NAPI thread SCHED_FIFO: %m");
    }
    return true;
}

static void stop(void)
{
    process_wait(&forwarder.process, 0);
}

static bool check_running(int64_t watch_ns)
{
    if (!wait_for(forwarder.process.pidfd, POLLIN, watch_ns))
        return true;
    siginfo_t end = {0};
    waitid(P_PID, (id_t)forwarder.process.pid, &end, WEXITED | WNOWAIT);
    AUTO_FREE char *log = file_read_text("/proc/self/fd/%d", forwarder.log);
    for (char *newline = log; newline && (newline = strchr(newline, '\n'));)
        *newline = ' ';
    bool exited = end.si_code == CLD_EXITED;
    return fail_as(
        exited && end.si_status == STATUS_NOT_FOUND ? FAILURE_UNSUPPORTED : FAILURE_OTHER,
        "the forwarder ended with %s %d%s%s", exited ? "status" : "signal", end.si_status,
        log && *log ? ": " : "", log ? log + strlen(log) - MIN(strlen(log), LOG_TAIL_BYTES) : "");
}

json_t *op_forwarder(const struct message *request)
{
    int cpu;
    json_t *threads, *variables, *value;
    if (!unpack(request->body, "{s:i, s:o, s:o}", "cpu", &cpu, "threads", &threads, "variables",
                &variables) ||
        !let_preempt(threads))
        return NULL;
    const char *name;
    json_object_foreach(variables, name, value)
        setenv(name, json_string_value(value) ?: "", true);
    setenv("IN", link_own_name("in", (char[IF_NAMESIZE]){0}), true);
    setenv("OUT", link_own_name("out", (char[IF_NAMESIZE]){0}), true);
    AUTO_CLOSE int script = file_in_memory("script");
    AUTO_CLOSE int nothing = file_in_memory("input");
    forwarder.log = file_in_memory("log");
    if (write(script, request->attachment.data, request->attachment.bytes) < 0)
        return result_of(fail("cannot keep the script: %m"));
    struct launch launch = {.argv = (const char *[]){"/bin/sh", "-e", "/dev/fd/3", NULL},
                            .input = nothing,
                            .output = forwarder.log,
                            .errors = forwarder.log,
                            .files = {script},
                            .death_signal = SIGKILL,
                            .prepare = prepare,
                            .context = &cpu};
    return result_of(process_start(&launch, &forwarder.process) && atexit(stop) == 0 &&
                     check_running(EARLY_END_NS));
}

json_t *op_forwarder_state(const struct message *request)
{
    if (!forwarder.process.pid)
        return result_of(fail("there is no forwarder"));
    kill(-forwarder.process.pid,
         json_is_true(json_object_get(request->body, "paused")) ? SIGSTOP : SIGCONT);
    return result_of(check_running(0));
}

/* veth counts a frame that found an AF_XDP socket full as received, and in this statistic. */
static void count_full_socket(json_t *link)
{
    char name[IF_NAMESIZE];
    json_auto_t *statistics = if_indextoname((unsigned)json_get_count(link, "ifindex"), name)
                                  ? nic_statistics(name)
                                  : NULL;
    int64_t refused = json_get_count(statistics, "rx_queue_0_drops");
    json_add_count(link, "rx_missed", refused);
    json_add_count(link, "rx_packets", -refused);
}

bool forwarder_count(json_t *counters)
{
    if (!forwarder.process.pid)
        return true;
    if (!check_running(0))
        return false;
    if (!forwarder.threads)
        forwarder.threads = tasks_of_group(forwarder.process.pid);
    int64_t run_ns;
    tasks_run_time(forwarder.threads, &run_ns);
    json_add_count(counters, "cpu.busy_ns", run_ns);
    const json_t *links = json_object_get(counters, "links");
    for (size_t i = 0; i < json_array_size(links); i++)
        count_full_socket(json_array_get(links, i));
    /* The stack discards its own copy of each frame that a packet socket takes. That is no loss. */
    json_object_del(counters, "ip.InAddrErrors");
    return true;
}
