/* An entry is one line, [KIND, STATE]. The file is only ever appended to, and an entry is struck
 * out by overwriting its first byte, so that SIGKILL cannot tear what is there. */
#include "journal.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "file.h"
#include "memory.h"
#include "stop.h"

#define FOLDER "/run" /* emptied by a boot, which undoes every change too */
#define LOCK_TIMEOUT_NS (30 * SECOND_NS)

static struct {
    const struct undo *undos;
    size_t undo_count;
    char prefix[64], path[72];
    int file, lock;
    off_t last_entry;
} journal = {.file = -1, .lock = -1};

void journal_init(const char *program, const struct undo *undos, size_t count)
{
    struct stat namespace = {0};
    stat("/proc/self/ns/net", &namespace);
    snprintf(journal.prefix, sizeof journal.prefix, FOLDER "/%s.undo.%ju.", program,
             (uintmax_t) namespace.st_ino);
    journal.undos = undos;
    journal.undo_count = count;
}

static bool strike_out(int file, off_t entry)
{
    return pwrite(file, "#", 1, entry) == 1 || fail("cannot write to a journal in " FOLDER ": %m");
}

/* A line that does not parse has been struck out, or was cut off before its change was made. */
static bool undo_entry(int file, off_t offset, const char *line, const char *only_kind)
{
    json_auto_t *entry = json_loads(line, 0, NULL);
    const char *kind = json_string_value(json_array_get(entry, 0));
    if (!kind || (only_kind && strcmp(kind, only_kind) != 0))
        return true;
    for (const struct undo *undo = journal.undos; undo < journal.undos + journal.undo_count; undo++)
        if (strcmp(kind, undo->kind) == 0)
            return (!undo->once || strike_out(file, offset)) &&
                   undo->run(json_array_get(entry, 1)) && strike_out(file, offset);
    return fail("unknown kind of entry '%s'", kind);
}

static bool undo_file(int file, const char *path, const char *only_kind)
{
    AUTO_FREE char *text = file_read_text("%s", path);
    bool undone = text;
    for (char *newline = text; newline;) {
        newline = strrchr(text, '\n');
        char *line = newline ? newline + 1 : text;
        if (!undo_entry(file, line - text, line, only_kind)) {
            warnx("not undone: %s", failure_message());
            undone = false;
        }
        *(newline ?: text) = '\0';
    }
    if (undone && !only_kind)
        unlink(path);
    return undone || fail("cannot undo all that %s lists", path);
}

static bool undo_orphans(void)
{
    AUTO(globfree) glob_t found = {0};
    AUTO_FREE char *pattern = format_text("%s*", journal.prefix);
    glob(pattern, 0, NULL, &found);
    bool undone = true;
    for (size_t i = 0; i < found.gl_pathc; i++) {
        AUTO_CLOSE int file = open(found.gl_pathv[i], O_RDWR | O_CLOEXEC | O_NOFOLLOW);
        if (file >= 0 && flock(file, LOCK_SH | LOCK_NB) == 0)
            undone &= undo_file(file, found.gl_pathv[i], NULL);
    }
    return undone;
}

static bool try_lock(const void *unused)
{
    (void)unused;
    return flock(journal.lock, LOCK_EX | LOCK_NB) == 0 ||
           fail("another process keeps its lock on " FOLDER "; 'lslocks' names it");
}

static bool take_lock(void)
{
    if (geteuid() != 0)
        return fail("taking a NIC, or giving it back, needs root");
    journal.lock = open(FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return journal.lock < 0 ? fail("cannot open " FOLDER ": %m")
                            : keep_trying(try_lock, NULL, LOCK_TIMEOUT_NS);
}

bool journal_lock(void)
{
    if (!take_lock())
        return false;
    if (!undo_orphans()) /* it may be about another NIC than the ones that we want */
        warnx("%s", failure_message());
    return true;
}

void journal_unlock(void)
{
    close_indirect(&journal.lock);
    journal.lock = -1;
}

static void ignore_signals(void)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], SIG_IGN);
}

bool journal_recover(void)
{
    ignore_signals();
    stop_set_aside();
    return take_lock() && undo_orphans();
}

/* It has a session of its own, so a signal to the agent's process group does not reach it. Its wait
 * has no deadline: that lasts as long as the agent does. */
static _Noreturn void become_watchdog(void)
{
    setsid();
    ignore_signals();
    prctl(PR_SET_NAME, "fwdlab-watchdog");
    journal_unlock();
    close(journal.file);
    int file = open(journal.path, O_RDONLY | O_CLOEXEC);
    (void)TEMP_FAILURE_RETRY(flock(file, LOCK_SH));
    if (access(journal.path, F_OK) == 0 && !journal_recover())
        warnx("%s", failure_message());
    _exit(EXIT_SUCCESS);
}

/* A guest's first process needs none, since the guest ends with it. */
static bool start_watchdog(void)
{
    if (getpid() == 1)
        return true;
    pid_t child = flock(journal.file, LOCK_EX | LOCK_NB) < 0 ? -1 : fork();
    if (child == 0)
        become_watchdog();
    return child > 0 || fail("cannot start a watchdog: %m");
}

static bool open_journal(void)
{
    snprintf(journal.path, sizeof journal.path, "%sXXXXXX", journal.prefix);
    journal.file = mkostemp(journal.path, O_CLOEXEC);
    return journal.file < 0 ? fail("cannot make a journal in " FOLDER ": %m") : start_watchdog();
}

bool journal_is_open(void)
{
    return journal.file >= 0;
}

bool journal_record(const char *kind, json_t *state)
{
    json_auto_t *entry = state ? json_pack("[s, o]", kind, state) : NULL;
    if (!entry || (!journal_is_open() && !open_journal()))
        return false;
    AUTO_FREE char *line = json_dumps(entry, JSON_COMPACT);
    journal.last_entry = lseek(journal.file, 0, SEEK_END);
    return dprintf(journal.file, "%s\n", line) > 0 || fail("cannot write to %s: %m", journal.path);
}

void journal_drop_last(void)
{
    strike_out(journal.file, journal.last_entry);
}

bool journal_undo(const char *kind)
{
    return !journal_is_open() || undo_file(journal.file, journal.path, kind);
}

/* A file that is gone, with its link or its interrupt, has nothing to restore. */
static bool differs(const char *path, const char *text)
{
    AUTO_FREE char *found = file_read_text("%s", path);
    return found && strcmp(found, text) != 0;
}

bool journal_undo_writes(const json_t *texts)
{
    const char *path;
    json_t *value;
    bool undone = true;
    json_object_foreach((json_t *)texts, path, value) {
        const char *text = json_string_value(value);
        if (differs(path, text))
            undone &= file_write_text(*text ? text : "\n", "%s", path) &&
                      (!differs(path, text) || fail("%s does not read back as '%s'", path, text));
    }
    return undone;
}
