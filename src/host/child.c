#include "child.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "command.h"
#include "common/memory.h"
#include "common/process.h"
#include "launcher.h"

#define TOOL_TIMEOUT_NS (1800 * SECOND_NS)

/* Left in the environment, these would aim git at the user's work tree and index. */
static const char *const unset_options[] = {
    "-uGIT_DIR",        "-uGIT_WORK_TREE",        "-uGIT_INDEX_FILE",
    "-uGIT_COMMON_DIR", "-uGIT_OBJECT_DIRECTORY", NULL};

/* SIGTERM lets make delete half-made files. */
static struct launch launch_of(const struct child *child, struct command *command)
{
    command_add(command, "env");
    command_add_all(command, unset_options);
    if (child->folder)
        command_add(command, "-C%s", child->folder);
    if (child->shares_launcher)
        command_add(command, LAUNCHER_VARIABLE "=%d", LAUNCH_FIRST_FILE);
    command_add_all(command, child->argv);
    return (struct launch){.argv = command->argv,
                           .output = child->output,
                           .errors = child->errors,
                           .files = {child->shares_launcher ? launcher_socket() : 0},
                           .death_signal = SIGTERM};
}

bool child_run(const struct child *child, int *status)
{
    AUTO(command_free) struct command command = {0};
    struct launch launch = launch_of(child, &command);
    AUTO_CLOSE int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    launch.input = nothing;
    return process_complete(&launch, child->timeout_ns, status) ||
           fail_context("%s", child->argv[0]);
}

char *child_read(const char *const *argv, const char *folder)
{
    AUTO(command_free) struct command command = {0};
    AUTO(printed_free) struct printed printed = {0};
    if (!process_capture(launch_of(&(struct child){.argv = argv, .folder = folder}, &command),
                         (struct attachment){0}, TOOL_TIMEOUT_NS, &printed))
        failure_prepend("%s", argv[0]);
    else if (printed.status == 0)
        return format_text("%s", printed.output);
    else if (*printed.errors)
        failure_set("%s", log_cause(printed.errors));
    else
        failure_set("%s ended with status %d", argv[0], printed.status);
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
