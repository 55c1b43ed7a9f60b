#include "session.h"

#include <curses.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "campaign/member.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "lab/testbed.h"
#include "measure/held.h"
#include "results/store/members.h"
#include "screen.h"
#include "terminal.h"

struct session {
    struct live_run *run;
    struct screen screen;
    struct member member; /* with a copy of the settings' cell, which keys may replace meanwhile */
    double before_ns;     /* sent by the earlier cells */
    double sent_ns;       /* by this one, up to its last whole second */
    double offered_pps;
    bool is_changed, quits;
};

static volatile sig_atomic_t ending_signal;

/* The first signal lets the trial end in good order, with its record. */
static void on_signal(int number)
{
    if (ending_signal)
        stop_request(number);
    ending_signal = number;
}

static void end_gently_on_signals(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        struct sigaction action;
        sigaction(numbers[i], NULL, &action);
        action.sa_handler = action.sa_handler == SIG_IGN ? SIG_IGN : on_signal;
        sigaction(numbers[i], &action, NULL);
    }
}

static int64_t left_ns(const struct session *session)
{
    return session->run->settings->limit_ns - llround(session->before_ns + session->sent_ns);
}

static void print_second(const struct second *second)
{
    json_auto_t *row = second_json(second);
    AUTO_FREE char *line = compact_json(row);
    progress_output(line);
    if (stop_signal == SIGPIPE)
        ending_signal = stop_set_aside();
}

static void see(void *context, const struct second *own)
{
    struct session *session = context;
    struct second second = *own;
    second.from_ns += session->before_ns;
    second.end_ns += session->before_ns;
    session->sent_ns = own->end_ns;
    session->offered_pps = own->offered_pps;
    if (!session->run->prints_json)
        screen_add_second(&session->screen, &second);
    else if (ending_signal != SIGPIPE)
        print_second(&second);
}

static void say(struct session *session, const char *message)
{
    snprintf(session->screen.message, sizeof session->screen.message, "%s", message);
}

static void read_keys(struct session *session)
{
    struct screen *screen = &session->screen;
    session->quits |= poll(&(struct pollfd){STDIN_FILENO, 0, 0}, 1, 0) > 0; /* it has hung up */
    for (int key; !session->quits && (key = getch()) != ERR;) {
        enum key_effect effect =
            keyboard_press(&screen->keyboard, key, session->run->settings, session->offered_pps);
        if (key != KEY_RESIZE)
            say(session, effect == KEY_REFUSED ? failure_message() : "");
        session->is_changed |= effect == KEY_CHANGED;
        session->quits = effect == KEY_QUITS;
    }
    screen_draw(screen, session->run->settings, left_ns(session));
}

static bool go_on(void *context)
{
    struct session *session = context;
    if (!session->run->prints_json)
        read_keys(session);
    session->quits |= ending_signal != 0;
    return !session->quits && !session->is_changed;
}

static bool keep(struct session *session, json_t *record)
{
    struct live_run *run = session->run;
    run->records++;
    run->bad += !record_has_status(record, "ok");
    AUTO_FREE char *remark =
        format_text("Cell %zu is %s: %s", session->member.cell.index, member_text(record, "status"),
                    member_text(record, "reason"));
    if (*member_text(record, "reason") && run->prints_json)
        progress_notice("%s", remark);
    else if (*member_text(record, "reason"))
        say(session, remark);
    return store_append(run->store, record);
}

/* The copy keeps its own hold on the strings of `params`, and takes the table's identity from the
 * lab. */
static void begin_cell(struct session *session)
{
    struct cell *cell = &session->member.cell;
    json_decref(cell->params);
    *cell = session->run->settings->cell;
    cell->params = json_copy(cell->params);
    cell->index = session->run->records;
    cell->warmup_ns = session->before_ns > 0 ? 0 : cell->warmup_ns;
    cell->boot_identity = cell->settings_identity = cell->router_identity = NULL;
    cell->table_identity = session->member.lab->table_identity;
    session->is_changed = false;
    screen_add_change(&session->screen, cell);
}

/* A setting that was passed through, and never showed a second, leaves nothing. */
static bool hold_cell(struct session *session, int input)
{
    struct live_run *run = session->run;
    struct member *member = &session->member;
    begin_cell(session);
    json_object_set_new(member->cell.params, "duration",
                        json_sprintf("%.1fs", (double)left_ns(session) / 1e9));
    struct watcher watcher = {see, go_on, session, input, .asks_dut = true};
    struct measurement measurement = {.lab = member->lab,
                                      .cell = &member->cell,
                                      .folder = run->folder,
                                      .repeat = 1,
                                      .watcher = &watcher,
                                      .metrics = json_object()};
    go_on(session);
    bool done = measurement_hold(&measurement, left_ns(session));
    bool is_brief = done && session->sent_ns == 0;
    double seconds = fmax(json_get_number(measurement.metrics, "seconds"), session->sent_ns / 1e9);
    session->before_ns += 1e9 * seconds;
    session->sent_ns = 0;
    session->quits |= !done || !session->is_changed;
    json_object_set_new(member->cell.params, "duration", json_sprintf("%.1fs", seconds));
    json_auto_t *record = member_record(member, &measurement, done);
    if (!is_brief)
        return (!done && stop_requested()) || keep(session, record);
    session->screen.row_count--;
    AUTO_FREE char *path = format_text(
        "%s/%s", run->folder, member_text(json_object_get(record, "metrics"), "timeline_file"));
    unlink(path);
    return true;
}

static bool hold_cells(struct session *session)
{
    struct live_run *run = session->run;
    end_gently_on_signals();
    run->prints_json = run->prints_json || !terminal_open();
    AUTO_CLOSE int silent = eventfd(0, EFD_CLOEXEC); /* to wait on, until a signal comes */
    bool stored = true;
    while (stored && !session->quits && left_ns(session) >= SECOND_NS / 2)
        stored = hold_cell(session, run->prints_json ? silent : STDIN_FILENO);
    terminal_close();
    json_decref(session->member.cell.params);
    return stored;
}

static bool set_up(struct testbed *testbed, struct settings *settings)
{
    const struct cell *cell = &settings->cell;
    progress_start();
    progress_expect(1, cell->lab->start_s + cell->lab->boot_s);
    if (progress_is_drawn())
        progress_step("setting up", 1, cell->lab->start_s + cell->lab->boot_s);
    bool ready = (!cell->lab->fetch || cell->lab->fetch(cell)) && testbed_reserve(testbed, cell);
    testbed_arrange(testbed, &cell, 1, 1);
    ready = ready && lab_make_ready(testbed->labs[0], cell);
    progress_stop();
    return ready && settings_fit_link(settings, testbed->labs[0]->link_bps);
}

bool live_run(struct live_run *run)
{
    AUTO_FREE struct session *session = allocate(1, sizeof *session);
    struct testbed testbed = {0};
    const struct cell *cell = &run->settings->cell;
    bool stored = true, ready = set_up(&testbed, run->settings);
    session->run = run;
    session->screen.folder = run->folder;
    session->member = (struct member){.repeat = 1, .lab = testbed.labs[0]};
    if (ready) {
        stored = hold_cells(session);
    } else if (!stop_requested()) {
        session->member.cell = *cell;
        json_auto_t *record = member_record(
            &session->member, &(struct measurement){.lab = testbed.labs[0], .cell = cell}, false);
        stored = keep(session, record);
    }
    AUTO_FREE char *failure = stored ? NULL : format_text("%s", failure_message());
    testbed_free(&testbed);
    run->signal = stop_signal ?: ending_signal;
    return stored || fail("%s", failure);
}
