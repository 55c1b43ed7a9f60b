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
#include <sys/wait.h>
#include <unistd.h>

#include "command.h"
#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/stop.h"

#define TOOL_TIMEOUT_NS (1800 * SECOND_NS)
enum { WIND_DOWN_MS = 10000, STATUS_SIGNAL_BASE = 128 };

/* Left in the environment, these would aim git at the user's work tree and index. */
static const char *const unset_options[] = {
    "-uGIT_DIR",        "-uGIT_WORK_TREE",        "-uGIT_INDEX_FILE",
    "-uGIT_COMMON_DIR", "-uGIT_OBJECT_DIRECTORY", NULL};

/* A process that ends the child's process group once the leash closes, which kill -9 does too. It
 * is there before the child, and it shares our locks, so a later run waits for it. */
struct guard {
    pid_t pid;
    int leash;  /* carries the child's id */
    int tether; /* for the child and its own children to hold while they live */
};

struct preparation {
    const struct guard *guard;
    bool drops_root;
};

/* SIGTERM comes first: make then deletes half-made files. */
static _Noreturn void keep_guard(const int leash[2], const int tether[2])
{
    pid_t group;
    setsid();
    close(leash[1]);
    close(tether[1]);
    if (TEMP_FAILURE_RETRY(read(leash[0], &group, sizeof group)) != sizeof group)
        _exit(0);
    (void)TEMP_FAILURE_RETRY(poll(&(struct pollfd){leash[0], POLLIN, 0}, 1, -1));
    kill(-group, SIGTERM);
    if (TEMP_FAILURE_RETRY(poll(&(struct pollfd){tether[0], POLLIN, 0}, 1, WIND_DOWN_MS)) <= 0)
        kill(-group, SIGKILL);
    _exit(0);
}

/* Call guard_release() either way. */
static bool guard_post(struct guard *guard)
{
    int leash[2] = {-1, -1}, tether[2] = {-1, -1};
    pid_t pid = pipe2(leash, O_CLOEXEC) < 0 || pipe2(tether, O_CLOEXEC) < 0 ? -1 : fork();
    if (pid == 0)
        keep_guard(leash, tether);
    bool posted = pid > 0 || fail("cannot start a process: %m");
    close_indirect(&leash[0]);
    close_indirect(&tether[0]);
    *guard = (struct guard){pid, leash[1], tether[1]};
    return posted;
}

/* Returns once nothing of the child is left. */
static void guard_release(const struct guard *guard)
{
    close_indirect(&guard->tether);
    close_indirect(&guard->leash);
    if (guard->pid > 0)
        (void)TEMP_FAILURE_RETRY(waitpid(guard->pid, NULL, 0));
}

uid_t caller_id(void)
{
    return (uid_t)setfsuid((uid_t)-1);
}

/* Under sudo the ids for files are the caller's already, but exec would undo that. */
static const char *prepare(const void *context)
{
    const struct preparation *preparation = context;
    pid_t own = getpid();
    if (write(preparation->guard->leash, &own, sizeof own) < 0 ||
        fcntl(preparation->guard->tether, F_SETFD, 0) < 0)
        return "meeting its guard";
    uid_t user = caller_id();
    gid_t group = (gid_t)setfsgid((gid_t)-1);
    if (preparation->drops_root && (setresgid(group, group, group) || setresuid(user, user, user)))
        return "giving up root";
    return NULL;
}

static bool start(const struct child *child, const struct guard *guard, struct process *process)
{
    struct preparation preparation = {guard, !child->keeps_root && caller_id() != geteuid()};
    AUTO(command_free) struct command command = {0};
    command_add(&command, "env");
    command_add_all(&command, unset_options);
    if (child->folder)
        command_add(&command, "-C%s", child->folder);
    if (preparation.drops_root) {
        const struct passwd *user = getpwuid(caller_id());
        command_add(&command, "HOME=%s", user ? user->pw_dir : "/");
    }
    command_add_all(&command, child->argv);
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    struct launch launch = {.argv = command.argv,
                            .input = nothing,
                            .output = child->output,
                            .errors = child->errors,
                            .prepare = prepare,
                            .context = &preparation,
                            .drops_lifeline = true};
    return process_start(&launch, process);
}

bool child_run(const struct child *child, int *status)
{
    struct guard guard;
    struct process process = {0};
    bool ended = guard_post(&guard) && start(child, &guard, &process) &&
                 wait_for(process.lifeline, POLLIN, child->timeout_ns);
    guard_release(&guard);
    int how = process_wait(&process, 0);
    *status = WIFSIGNALED(how) ? STATUS_SIGNAL_BASE + WTERMSIG(how) : WEXITSTATUS(how);
    return ended || fail_context("%s", child->argv[0]);
}

static char *read_back(int descriptor)
{
    lseek(descriptor, 0, SEEK_SET);
    return descriptor_read_text(descriptor);
}

char *child_read(const char *const *argv, const char *folder)
{
    AUTO_CLOSE int output = memfd_create("output", MFD_CLOEXEC);
    AUTO_CLOSE int errors = memfd_create("errors", MFD_CLOEXEC);
    struct child child = {.argv = argv,
                          .folder = folder,
                          .output = output,
                          .errors = errors,
                          .timeout_ns = TOOL_TIMEOUT_NS};
    int status;
    if (!child_run(&child, &status))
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

bool child_do(const char *const *argv, const char *folder)
{
    AUTO_FREE char *printed = child_read(argv, folder);
    return printed;
}

const char *log_cause(char *log)
{
    static const char *const signs[] = {"error:",    "Error:", "fatal:", "undefined reference",
                                        "not found", "*** "};
    const char *last = "it printed nothing";
    for (const char *line; (line = strsep(&log, "\n"));) {
        if (strstr(line, "E: ") == line) /* apt's */
            return line;
        for (size_t i = 0; i < COUNT_OF(signs); i++)
            if (strstr(line, signs[i]))
                return line;
        last = *line ? line : last;
    }
    return last;
}
