#include "loan.h"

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

#include "common/clock.h"
#include "common/memory.h"
#include "common/process.h"
#include "common/stop.h"
#include "huge_pages.h"
#include "link.h"
#include "pci.h"

#define FOLDER "/run" /* emptied by a boot, which undoes every loan too */
#define JOURNAL_PREFIX FOLDER "/fwdlab-loans."
#define SELF "/proc/self/exe"
#define TURN_TIMEOUT_NS (30 * SECOND_NS)

/* Each does no harm if the change was never made, or has been undone. */
static const struct {
    const char *name;
    bool (*give_back)(const json_t *state);
} kinds[] = {
    {"driver", pci_give_back},
    {"link", link_give_back},
    {"pages", huge_pages_give_back},
};

struct journal {
    int file;
    json_t *loans; /* [{"kind", "state"}], oldest first */
};

static struct journal own = {.file = -1};
static int turn = -1;

/* One write replaces it; a reader ignores what is left of a longer one. */
static bool save(const struct journal *journal)
{
    AUTO_FREE char *text = json_dumps(journal->loans, JSON_COMPACT);
    ssize_t bytes = (ssize_t)strlen(text);
    return (pwrite(journal->file, text, (size_t)bytes, 0) == bytes &&
            ftruncate(journal->file, bytes) == 0) ||
           fail("cannot write to the journal in " FOLDER ": %m");
}

static bool give_back(const char *kind, const json_t *state)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (strcmp(kind, kinds[i].name) == 0)
            return kinds[i].give_back(state);
    return fail("unknown kind of loan '%s'", kind);
}

/* Newest first. A loan that cannot be given back stays in the journal, for the next attempt. */
static bool settle(struct journal *journal, const char *only_kind)
{
    bool settled = true;
    for (size_t i = json_array_size(journal->loans); i--;) {
        const char *kind = "";
        json_t *state = NULL;
        unpack(json_array_get(journal->loans, i), "{s:s, s:o}", "kind", &kind, "state", &state);
        if (only_kind && strcmp(kind, only_kind) != 0)
            continue;
        settled &=
            give_back(kind, state) && json_array_remove(journal->loans, i) == 0 && save(journal);
    }
    return settled;
}

static bool settle_if_orphaned(const char *path)
{
    AUTO_CLOSE int file = open(path, O_RDWR | O_CLOEXEC | O_NOFOLLOW);
    if (file < 0)
        return fail("cannot open %s: %m", path);
    if (flock(file, LOCK_SH | LOCK_NB) < 0)
        return true;
    json_auto_t *loans = json_loadfd(file, JSON_DISABLE_EOF_CHECK, NULL);
    if (!settle(&(struct journal){file, loans}, NULL))
        return fail_context("cannot give back all that %s lists", path);
    unlink(path);
    return true;
}

static bool settle_orphans(void)
{
    AUTO(globfree) glob_t journals = {0};
    glob(JOURNAL_PREFIX "*", 0, NULL, &journals);
    bool settled = true;
    for (size_t i = 0; i < journals.gl_pathc; i++)
        settled &= settle_if_orphaned(journals.gl_pathv[i]);
    return settled;
}

static bool try_turn(const void *unused)
{
    (void)unused;
    return flock(turn, LOCK_EX | LOCK_NB) == 0 ||
           fail("another process keeps its lock on " FOLDER "; 'lslocks' names it");
}

static bool take_turn(void)
{
    if (geteuid() != 0)
        return fail("borrowing a NIC, or giving it back, takes root");
    turn = open(FOLDER, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return turn < 0 ? fail("cannot open " FOLDER ": %m")
                    : keep_trying(try_turn, NULL, TURN_TIMEOUT_NS);
}

bool loans_begin(void)
{
    if (!take_turn())
        return false;
    if (!settle_orphans()) /* it may be about another NIC than the ones that we want */
        warnx("%s", failure_message());
    return true;
}

void loans_end(void)
{
    close_indirect(&turn);
    turn = -1;
}

/* It has a session of its own, so a signal to our process group does not reach it. */
static bool start_keeper(const char *journal)
{
    AUTO_CLOSE int nothing = open("/dev/null", O_RDWR | O_CLOEXEC);
    struct process keeper;
    return process_start(
        &(struct launch){.argv = (const char *[]){SELF, GIVE_BACK_OPTION, journal, NULL},
                         .input = nothing,
                         .output = nothing,
                         .errors = STDERR_FILENO},
        &keeper);
}

static bool open_journal(void)
{
    char path[] = JOURNAL_PREFIX "XXXXXX";
    own.file = mkostemp(path, O_CLOEXEC);
    if (own.file < 0 || flock(own.file, LOCK_EX | LOCK_NB) < 0 || fchmod(own.file, 0644) < 0)
        return fail("cannot make a journal in " FOLDER ": %m");
    own.loans = json_array();
    return start_keeper(path);
}

bool loan_record(const char *kind, json_t *state)
{
    json_auto_t *loan = json_pack("{s:s, s:o}", "kind", kind, "state", state);
    return (own.loans || open_journal()) &&
           (json_array_append(own.loans, loan) == 0 || fail("cannot note the %s", kind)) &&
           save(&own);
}

bool loans_settle(const char *kind)
{
    return settle(&own, kind);
}

void loans_settle_on_exit(void)
{
    if (!own.loans)
        return;
    closefrom(STDERR_FILENO + 1);
    execl(SELF, "fwdlab-gen", GIVE_BACK_OPTION, NULL); /* if this fails, there is the keeper */
}

/* This wait alone has no deadline: it lasts as long as the generator does. */
static void outlive_owner(const char *journal)
{
    prctl(PR_SET_NAME, "fwdlab-keeper");
    AUTO_CLOSE int file = open(journal, O_RDONLY | O_CLOEXEC);
    (void)TEMP_FAILURE_RETRY(flock(file, LOCK_SH));
}

bool loans_give_back(const char *journal)
{
    static const int endings[] = {SIGHUP, SIGINT, SIGTERM, SIGPIPE};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        signal(endings[i], SIG_IGN);
    if (journal)
        outlive_owner(journal);
    return take_turn() && settle_orphans();
}
