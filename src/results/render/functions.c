#include "functions.h"

#include <sys/param.h>

#include "common/memory.h"
#include "labels.h"
#include "results/stats/function_counts.h"
#include "results/store/members.h"

enum { CHANGES_SHOWN = 15, COUNTS_SHOWN = 10, CELLS_SHOWN = 4 };

static struct phrase count_text(double count, bool is_change)
{
    return phrase_of("%s%s", is_change && count > 0 ? "+" : "", quantity(count, UNIT_WORK).text);
}

/* Where there are more than `shown`, a last row adds up the rest, so that a column adds up too. */
static void start_grid(struct grid *grid, const json_t *functions, size_t shown)
{
    size_t count = json_array_size(functions);
    grid->row_count = MIN(count, shown + 1);
    size_t column = grid_add_column(grid, "function", ALIGN_LEFT);
    for (size_t row = 0; row < grid->row_count; row++)
        grid_set(grid, row, column, member_text(json_array_get(functions, row), "symbol"));
    if (count > grid->row_count)
        grid_set(grid, shown, column, phrase_of("(%zu more)", count - shown).text);
}

static void add_numbers(struct grid *grid, const json_t *functions, const char *member)
{
    size_t column = grid_add_column(grid, member, ALIGN_RIGHT);
    for (size_t row = 0; row < grid->row_count; row++) {
        double sum = NAN;
        size_t end = row + 1 < grid->row_count ? row + 1 : json_array_size(functions);
        for (size_t i = row; i < end; i++) {
            double count = json_get_number(json_array_get(functions, i), member);
            sum = isnan(count) ? sum : isnan(sum) ? count : function_count_round(sum + count);
        }
        grid_set(grid, row, column, count_text(sum, strcmp(member, "change") == 0).text);
    }
}

static void add_fates(struct grid *grid, const json_t *changes)
{
    size_t column = grid_add_column(grid, "", ALIGN_LEFT);
    bool has_rest = json_array_size(changes) > grid->row_count;
    for (size_t row = 0; row + has_rest < grid->row_count; row++) {
        const json_t *change = json_array_get(changes, row);
        grid_set(grid, row, column,
                 isnan(json_get_number(change, "baseline"))    ? "added"
                 : isnan(json_get_number(change, "candidate")) ? "gone"
                                                               : "");
    }
}

static void write_heading(const char *subject, const struct result *cell, json_t *axes,
                          enum output_format format, FILE *out)
{
    AUTO_FREE char *label = result_label(axes, cell);
    AUTO_FREE char *heading =
        format_text("%s, in instructions for a %s%s%s", subject,
                    result_view(cell)->per_lookup ? "lookup" : "packet", *label ? ": " : "", label);
    putc('\n', out);
    write_heading_line(format, out, heading);
}

/* The keys that tell any of the comparison's cells apart. */
static json_t *axes_of(const struct comparison *comparison)
{
    AUTO_FREE struct result *cells = allocate(2 * comparison->count, sizeof *cells);
    for (size_t i = 0; i < comparison->count; i++) {
        cells[2 * i] = *comparison->findings[i].pair.before;
        cells[2 * i + 1] = *comparison->findings[i].pair.after;
    }
    json_t *axes = results_axes(cells, 2 * comparison->count);
    axes_abbreviate(axes);
    return axes;
}

void function_changes_write(const struct comparison *comparison, enum output_format format,
                            FILE *out)
{
    json_auto_t *axes = NULL;
    for (size_t i = 0; i < comparison->count; i++) {
        struct pair pair = comparison->findings[i].pair;
        json_auto_t *changes = pair_function_changes(pair);
        if (!changes)
            continue;
        axes = axes ?: comparison->count > 1 ? axes_of(comparison) : json_object();
        write_heading(json_array_size(changes) ? "Functions that changed" : "No function changed",
                      pair.after, axes, format, out);
        AUTO(grid_free) struct grid grid = {0};
        start_grid(&grid, changes, CHANGES_SHOWN);
        add_numbers(&grid, changes, "baseline");
        add_numbers(&grid, changes, "candidate");
        add_numbers(&grid, changes, "change");
        add_fates(&grid, changes);
        if (grid.row_count)
            grid_write(&grid, format, out);
    }
}

void function_counts_write(const struct result *cells, size_t count, json_t *axes,
                           enum output_format format, FILE *out)
{
    for (size_t i = 0, shown = 0; i < count && shown < CELLS_SHOWN; i++) {
        if (!result_has(&cells[i], "profile.instructions"))
            continue;
        const json_t *functions = member_at(result_typical_metrics(&cells[i]), "profile.functions");
        write_heading("The largest functions", &cells[i], axes, format, out);
        AUTO(grid_free) struct grid grid = {0};
        start_grid(&grid, functions, COUNTS_SHOWN);
        add_numbers(&grid, functions, "instructions");
        grid_write(&grid, format, out);
        shown++;
    }
}
