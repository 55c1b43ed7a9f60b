#include "screen.h"

#define NCURSES_WIDECHAR 1
#include <curses.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/text.h"
#include "host/progress.h"
#include "results/store/members.h"

enum { TITLES_LINE = 3, FOOT_LINES = 3, CAUSES_SHOWN = 3 };

enum column { TIME, OFFERED, FORWARDED, LOSS, P50, P99, BUSY, VALID, CAUSES };
static const struct {
    const char *title;
    int end;
} layout[CAUSES] = {{"s", 4},        {"offered", 14}, {"forwarded", 24}, {"loss", 32},
                    {"latency", 40}, {"p99", 48},     {"DUT CPU", 56},   {"valid", 63}};

static struct screen_row *add_row(struct screen *screen)
{
    struct screen_row *row = &screen->rows[screen->row_count++ % SCREEN_ROWS_KEPT];
    *row = (struct screen_row){0};
    return row;
}

void screen_add_second(struct screen *screen, const struct second *second)
{
    add_row(screen)->second = *second;
}

static struct phrase traffic_text(const struct cell *cell)
{
    const json_t *params = cell->params;
    struct phrase flood = phrase_of("flood.rate=%s flood.src=%s", member_text(params, "flood.rate"),
                                    member_text(params, "flood.src"));
    return phrase_of("rate=%s size=%s src=%s, %s", member_text(params, "rate"),
                     member_text(params, "size"), member_text(params, "src"),
                     cell->measure->floods ? flood.text : "no flood");
}

void screen_add_change(struct screen *screen, const struct cell *cell)
{
    screen->has_flooded |= cell->measure->floods;
    add_row(screen)->change = traffic_text(cell);
}

/* What has no room on its line is cut off. */
static void put(int line, int column, attr_t style, const char *text)
{
    AUTO_FREE char *safe = printable(text);
    wchar_t wide[1024] = {0};
    attrset(style);
    size_t length = mbstowcs(wide, safe, COUNT_OF(wide) - 1);
    if (column >= COLS || length == (size_t)-1)
        return;
    if ((int)length > COLS - column)
        wide[COLS - column - 1] = L'…';
    mvaddnwstr(line, column, wide, COLS - column);
}

static void put_before(int line, int end, attr_t style, const char *text)
{
    put(line, MAX(0, end - (int)mbstowcs(NULL, text, 0)), style, text);
}

static char *causes_text(const struct second *second)
{
    struct losses rest = second->losses;
    char *text = NULL;
    for (int i = 0; second->has_causes && i < CAUSES_SHOWN; i++) {
        enum cause most = losses_largest(&rest);
        bool is_known = rest.counts[most] >= rest.unexplained;
        int64_t *frames = is_known ? &rest.counts[most] : &rest.unexplained;
        if (*frames)
            text_append(&text, ", ", is_known ? cause_names[most] : "unexplained");
        if (*frames && *frames < second->lost)
            text_append(&text, " ",
                        quantity((double)*frames / (double)second->lost, UNIT_RATIO).text);
        *frames = 0;
    }
    return text ?: format_text("%s", "");
}

static void draw_second(int line, const struct second *second, enum column last, attr_t style)
{
    const struct phrase texts[CAUSES] = {
        [TIME] = phrase_of("%.0f", second->end_ns / 1e9),
        [OFFERED] = quantity(second->offered_pps, UNIT_PPS),
        [FORWARDED] = quantity(second->forwarded_pps, UNIT_PPS),
        [LOSS] = quantity(second->loss_ratio, UNIT_RATIO),
        [P50] = quantity(second->p50_ns, UNIT_NS),
        [P99] = quantity(second->p99_ns, UNIT_NS),
        [BUSY] = quantity(second->dut_busy_ratio, UNIT_RATIO),
        [VALID] = quantity(second->valid_survival, UNIT_RATIO),
    };
    for (enum column column = 0; column <= last; column++)
        put_before(line, layout[column].end, style, texts[column].text);
    AUTO_FREE char *causes = causes_text(second);
    put(line, layout[last].end + 2, style, causes);
}

static void draw_rows(const struct screen *screen)
{
    const enum column last = screen->has_flooded ? VALID : BUSY;
    for (enum column column = 0; column <= last; column++)
        put_before(TITLES_LINE, layout[column].end, A_UNDERLINE, layout[column].title);
    put(TITLES_LINE, layout[last].end + 2, A_UNDERLINE, "lost to");
    int kept = (int)MIN(screen->row_count, SCREEN_ROWS_KEPT);
    for (int age = 0, line = TITLES_LINE + 1; age < kept && line < LINES - FOOT_LINES;
         age++, line++) {
        const struct screen_row *row =
            &screen->rows[(screen->row_count - 1 - (size_t)age) % SCREEN_ROWS_KEPT];
        if (*row->change.text)
            put(line, layout[TIME].end + 1, A_DIM, phrase_of("^ %s", row->change.text).text);
        else
            draw_second(line, &row->second, last, age ? A_NORMAL : A_BOLD);
    }
}

void screen_draw(const struct screen *screen, const struct settings *settings, int64_t left_ns)
{
    const json_t *params = settings->cell.params;
    AUTO_FREE char *left = format_seconds(fmax(0, round((double)left_ns / 1e9)));
    AUTO_FREE char *title =
        format_text("%s left  lab=%s routes=%s  %s", left, member_text(params, "lab"),
                    member_text(params, "routes"), screen->folder);
    AUTO_FREE char *prompt = format_text("> %s_", screen->keyboard.typed);
    erase();
    put(0, 0, A_NORMAL, title);
    put(1, 0, A_BOLD, traffic_text(&settings->cell).text);
    draw_rows(screen);
    AUTO_FREE char *message = printable(screen->message);
    attrset(A_BOLD);
    mvaddstr(LINES - FOOT_LINES, 0, message); /* it may take two lines */
    move(LINES - 1, 0);
    clrtoeol();
    put(LINES - 1, 0, A_REVERSE, screen->keyboard.is_typing ? prompt : KEYBOARD_HELP);
    refresh();
}
