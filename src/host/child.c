#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/stop.h"

#define RUN_TIMEOUT_NS (INT64_C(12) * 3600 * SECOND_NS)
enum { WIND_DOWN_MS = 10000, STATUS_SIGNAL_BASE = 128 };

/* Left in the environment, these would aim git at the user's work tree and index. */
static const char *const unset_options[] = {"-uGIT_DIR", "-uGIT_WORK_TREE", "-uGIT_INDEX_FILE",
                                            "-uGIT_COMMON_DIR", "-uGIT_OBJECT_DIRECTORY"};

/* Under sudo, the ids for files are the caller's already, and so are the further groups. */
static uid_t callers_id(void)
{
    return (uid_t)setfsuid((uid_t)-1);
}

static const char *become_caller(const void *unused)
{
    (void)unused;
    uid_t user = callers_id();
    gid_t group = (gid_t)setfsgid((gid_t)-1);
    if (setresgid(group, group, group) < 0)
        return "setresgid";
    return setresuid(user, user, user) < 0 ? "setresuid" : NULL;
}

static bool check_caller(void)
{
    const char *user = getenv("SUDO_UID");
    return callers_id() != 0 || !user || atol(user) == 0 ||
           fail("under sudo, git and builds run as user %s, who cannot enter this folder; start "
                "from another, or unset SUDO_UID to build as root",
                user);
}

static bool start(const struct child *child, struct process *process)
{
    size_t count = 0, used = 0;
    while (child->argv[count])
        count++;
    bool drops_root = !child->keeps_root && callers_id() != geteuid();
    const struct passwd *user = drops_root ? getpwuid(callers_id()) : NULL;
    AUTO_FREE char *home = format_text("HOME=%s", user ? user->pw_dir : "/");
    AUTO_FREE char *folder = format_text("-C%s", child->folder ?: "");
    AUTO_FREE const char **argv = allocate(count + COUNT_OF(unset_options) + 4, sizeof *argv);
    argv[used++] = "env";
    for (size_t i = 0; i < COUNT_OF(unset_options); i++)
        argv[used++] = unset_options[i];
    if (child->folder)
        argv[used++] = folder;
    if (drops_root)
        argv[used++] = home;
    memcpy(argv + used, child->argv, count * sizeof *argv);
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct launch launch = {.argv = argv,
                            .input = nothing,
                            .output = child->output,
                            .errors = child->errors,
                            .prepare = drops_root ? become_caller : NULL};
    return process_start(&launch, process);
}

/* The guard ends the child's process group once the leash closes, which kill -9 does too. It shares
 * our locks, so a later run waits for that. SIGTERM comes first: make then deletes half-made files.
 */
static _Noreturn void guard(const struct process *process, const int leash[2])
{
    setsid();
    close(leash[1]);
    (void)TEMP_FAILURE_RETRY(poll(&(struct pollfd){leash[0], POLLIN, 0}, 1, -1));
    kill(-process->pid, SIGTERM);
    struct pollfd lifeline = {process->lifeline, POLLIN, 0};
    if (TEMP_FAILURE_RETRY(poll(&lifeline, 1, WIND_DOWN_MS)) <= 0)
        kill(-process->pid, SIGKILL);
    _exit(0);
}

static bool await(const struct process *process)
{
    int leash[2];
    if (pipe2(leash, O_CLOEXEC) < 0)
        return fail("%m");
    pid_t guard_id = fork();
    if (guard_id == 0)
        guard(process, leash);
    /* Not the lifeline, which whatever the child left in the background would keep open. */
    AUTO_CLOSE int end = (int)syscall(SYS_pidfd_open, process->pid, 0);
    bool ended = guard_id < 0 ? fail("%m")
                              : wait_for(end < 0 ? process->lifeline : end, POLLIN, RUN_TIMEOUT_NS);
    close(leash[0]);
    close(leash[1]);
    if (guard_id > 0)
        (void)TEMP_FAILURE_RETRY(waitpid(guard_id, NULL, 0));
    return ended;
}

bool child_run(const struct child *child, int *status)
{
    struct process process;
    if (!check_caller() || !start(child, &process))
        return false;
    bool ended = await(&process);
    int how = process_wait(&process, 0);
    *status = WIFSIGNALED(how) ? STATUS_SIGNAL_BASE + WTERMSIG(how) : WEXITSTATUS(how);
    return ended || fail_context("%s", child->argv[0]);
}

static char *read_back(int descriptor)
{
    lseek(descriptor, 0, SEEK_SET);
    return descriptor_read_text(descriptor);
}

char *child_read(const char *const *argv)
{
    AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
    AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
    int status;
    if (!child_run(&(struct child){.argv = argv, .output = output, .errors = errors}, &status))
        return NULL;
    if (status == 0)
        return read_back(output);
    AUTO_FREE char *message = read_back(errors);
    if (message && *message)
        failure_set("%s", log_cause(message));
    else
        failure_set("%s ended with status %d", argv[0], status);
    return NULL;
}

const char *log_cause(char *log)
{
    static const char *const signs[] = {"error:",    "Error:", "fatal:", "undefined reference",
                                        "not found", "*** "};
    const char *last = "it printed nothing";
    for (const char *line; (line = strsep(&log, "\n"));) {
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (strstr(line, signs[i]))
                return line;
        last = *line ? line : last;
    }
    return last;
}
