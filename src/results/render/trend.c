/* A history for people: the last campaigns side by side, and then each change. */
#include "trend.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "labels.h"
#include "results/store/members.h"

enum { NEWEST_SHOWN = 15, COLUMNS_SHOWN = 6, DIFFERENCES_SHOWN = 6, DIFFERENCE_BYTES = 60 };

char *course_name(const struct history *history, const struct course *course)
{
    char *name = NULL;
    const char *key;
    json_t *value;
    json_object_foreach(course->keys, key, value)
        if (!json_object_get(history->shared, key)) {
            text_append(&name, " ", key);
            text_append(&name, "=", value_text(json_string_value(value)));
        }
    name = name ?: format_text("measure=%s", member_text(course->keys, "measure"));
    if (course->alike)
        text_append(&name, " ", phrase_of("(%zu)", course->alike + 1).text);
    AUTO_FREE char *baseline = course->baseline == NO_BASELINE
                                   ? NULL
                                   : course_name(history, &history->courses[course->baseline]);
    if (baseline)
        text_append(&name, " against ", baseline);
    return name;
}

static struct phrase percent(double share)
{
    return isfinite(share) ? phrase_of("%+.1f%%", 100 * share) : phrase_of("+∞");
}

struct phrase course_figure(const struct course *course, double value, bool is_bound)
{
    return course->baseline == NO_BASELINE ? bounded_quantity(value, course->metric->unit, is_bound)
                                           : percent(value - 1);
}

const char *turning_verdict(const struct course *course, const struct turning *turning)
{
    if (unit_is_speed(course->metric->unit))
        return turning->is_worse ? "slower" : "faster";
    return turning->is_worse ? "worse" : "better";
}

char *turning_text(const struct history *history, const struct course *course,
                   const struct turning *turning)
{
    const json_t *campaign =
        json_array_get(history->campaigns, course->points[turning->point].campaign);
    const char *label = member_text(campaign, "label");
    char *text = format_text("%s from %s%s%s%s: %s → %s", turning_verdict(course, turning),
                             member_text(campaign, "name"), *label ? " (" : "", label,
                             *label ? ")" : "", course_figure(course, turning->before, false).text,
                             course_figure(course, turning->after, false).text);
    if (isfinite(turning->share.value))
        text_append(&text, ", ",
                    phrase_of("%s (%s to %s)", percent(turning->share.value).text,
                              percent(turning->share.low).text, percent(turning->share.high).text)
                        .text);
    return text;
}

static struct phrase point_text(const struct course *course, size_t index)
{
    const struct point *point = &course->points[index];
    if (isnan(point->figure.value))
        return phrase_of("%s  ", strcmp(point->status, "ok") == 0 ? "-" : point->status);
    const char *mark = " ";
    for (const struct turning *turning = course->turnings;
         turning < course->turnings + course->turning_count; turning++)
        if (turning->point == index)
            mark = turning->after < turning->before ? "▼" : "▲";
    return phrase_of("%s %s", course_figure(course, point->figure.value, point->is_bound).text,
                     mark);
}

/* Gives each campaign that is shown its row, from 1: the newest, and those around each change. */
static size_t choose_rows(const struct history *history, size_t *rows)
{
    size_t campaigns = json_array_size(history->campaigns), count = 0;
    for (const struct course *course = history->courses; course < history->courses + history->count;
         course++)
        for (size_t i = 0; i < course->turning_count; i++)
            rows[course->points[course->turnings[i].previous].campaign] =
                rows[course->points[course->turnings[i].point].campaign] = 1;
    for (size_t i = 0; i < campaigns; i++)
        if (rows[i] || i + NEWEST_SHOWN >= campaigns)
            rows[i] = ++count;
    return count;
}

static void add_campaigns(struct grid *grid, const struct history *history, const size_t *rows)
{
    static const char *const members[] = {"started", "name", "label"}, *const titles[] = {
                                                                           "started", "campaign",
                                                                           "label"};
    for (size_t column = 0; column < COUNT_OF(members); column++) {
        grid_add_column(grid, titles[column], ALIGN_LEFT);
        for (size_t i = 0; i < json_array_size(history->campaigns); i++)
            if (rows[i])
                grid_set(grid, rows[i] - 1, column,
                         member_text(json_array_get(history->campaigns, i), members[column]));
    }
}

/* Where not all have room, those that changed come first and ratios last. Returns how many are left
 * out. */
static size_t choose_columns(const struct history *history, bool *shown)
{
    size_t count = 0;
    for (int rank = 0; rank < 3; rank++)
        for (size_t i = 0; i < history->count; i++) {
            const struct course *course = &history->courses[i];
            bool stands_out = course->turning_count || course_broke(history, course);
            if (course->metric && rank == (stands_out                        ? 0
                                           : course->baseline == NO_BASELINE ? 1
                                                                             : 2))
                shown[i] = count++ < COLUMNS_SHOWN;
        }
    return count > COLUMNS_SHOWN ? count - COLUMNS_SHOWN : 0;
}

static void write_table(const struct history *history, enum output_format format, FILE *out)
{
    AUTO_FREE size_t *rows = allocate(json_array_size(history->campaigns), sizeof *rows);
    AUTO_FREE bool *shown = allocate(history->count, sizeof *shown);
    AUTO(grid_free) struct grid grid = {.row_count = choose_rows(history, rows)};
    size_t hidden = choose_columns(history, shown), number = 0;
    add_campaigns(&grid, history, rows);
    json_auto_t *legends = json_array();
    for (const struct course *course = history->courses; course < history->courses + history->count;
         course++) {
        if (!shown[course - history->courses])
            continue;
        size_t column = grid_add_column(&grid, phrase_of("[%zu]  ", ++number).text, ALIGN_RIGHT);
        AUTO_FREE char *name = course_name(history, course);
        json_array_append_new(
            legends,
            json_sprintf("[%zu] %s: %s%s", number, name, course->metric->path,
                         isnan(course->detectable)
                             ? ""
                             : phrase_of("; noise %.1f%%, so a lasting change shows from %.1f%%",
                                         100 * course->noise, 100 * course->detectable)
                                   .text));
        for (size_t i = 0; i < course->count; i++)
            if (rows[course->points[i].campaign])
                grid_set(&grid, rows[course->points[i].campaign] - 1, column,
                         point_text(course, i).text);
    }
    grid_write(&grid, format, out);
    putc('\n', out);
    for (size_t i = 0; i < json_array_size(legends); i++)
        write_sentence(format, out, json_string_value(json_array_get(legends, i)));
    if (grid.row_count < json_array_size(history->campaigns))
        write_sentence(
            format, out,
            phrase_of("--json has all %zu campaigns.", json_array_size(history->campaigns)).text);
    if (hidden)
        write_sentence(format, out,
                       phrase_of("The table has room for %d of %zu results; --json has all.",
                                 COLUMNS_SHOWN, COLUMNS_SHOWN + hidden)
                           .text);
}

static void write_turning(const struct history *history, const struct course *course,
                          const struct turning *turning, enum output_format format, FILE *out)
{
    AUTO_FREE char *text = course_name(history, course),
                   *change = turning_text(history, course, turning);
    text_append(&text, ": ", change);
    size_t i, shown = 0;
    json_t *difference;
    json_array_foreach(turning->differences, i, difference) {
        if (member_is(difference, "name", "label") || shown++ >= DIFFERENCES_SHOWN)
            continue;
        const char *before = member_text(difference, "baseline"),
                   *after = member_text(difference, "candidate");
        bool is_short = strlen(before) <= DIFFERENCE_BYTES && strlen(after) <= DIFFERENCE_BYTES;
        AUTO_FREE char *words =
            format_text(is_short ? "%s %s → %s" : "%s", member_text(difference, "name"),
                        value_text(before), value_text(after));
        text_append(&text, shown > 1 ? "; " : ". What differed: ", words);
    }
    text_append(&text, "", shown > DIFFERENCES_SHOWN ? "; and more, which --json lists." : ".");
    write_sentence(format, out, text);
}

static void write_changes(const struct history *history, enum output_format format, FILE *out)
{
    size_t changes = 0, judged = 0, bounds = 0;
    putc('\n', out);
    for (const struct course *course = history->courses; course < history->courses + history->count;
         course++) {
        changes += course->turning_count;
        judged += !isnan(course->detectable);
        bounds += course->points[course->count - 1].is_bound;
        for (size_t i = 0; i < course->turning_count; i++)
            write_turning(history, course, &course->turnings[i], format, out);
        if (!course_broke(history, course))
            continue;
        AUTO_FREE char *text = course_name(history, course);
        text_append(&text, ": ", "the newest campaign has no result; fwdlab show says why.");
        write_sentence(format, out, text);
    }
    if (!judged)
        write_sentence(
            format, out,
            "A change can be found once three campaigns have a result for the same keys.");
    else if (!changes)
        write_sentence(format, out, "No change is proven.");
    else
        write_sentence(format, out,
                       "The table has what was measured. A change is between means, less the "
                       "machine's own drift, with its 95% interval.");
    if (bounds)
        write_sentence(format, out,
                       "≥: the tester or the link was the limit, which hides a change of the DUT. "
                       "At a set rate, follow --metric ns_per_packet.");
}

void trend_write(const struct history *history, enum output_format format, FILE *out)
{
    write_table(history, format, out);
    write_changes(history, format, out);
}
