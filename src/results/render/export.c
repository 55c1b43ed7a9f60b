#include "export.h"

#include <math.h>

#include "common/memory.h"
#include "grid.h"
#include "results/stats/metric.h"
#include "results/store/collection.h"
#include "results/store/members.h"
#include "results/store/parse.h"
#include "summary.h"

static json_t *summary_with_timeline(const struct result *cell)
{
    json_t *summary = result_summary(cell);
    json_t *timeline = parse_deferred(result_typical_metrics(cell), "timeline");
    if (timeline)
        json_object_set_new(json_object_get(summary, "metrics"), "timeline", timeline);
    return summary;
}

void export_json(const struct campaign *campaign, FILE *out)
{
    putc('[', out);
    for (size_t i = 0; i < campaign->cell_count; i++)
        write_element(summary_with_timeline(&campaign->cells[i]), i, out);
    fputs("\n]\n", out);
}

/* A grid whose columns appear as they are first filled. */
struct sheet {
    struct grid grid;
    json_t *columns; /* title to number */
    json_t *keys;    /* of every cell */
    key_to_number *number_of;
    size_t row;
};

static void put(struct sheet *sheet, const char *title, const json_t *value)
{
    json_t *column = json_object_get(sheet->columns, title);
    if (!column) {
        column = json_integer((json_int_t)grid_add_column(&sheet->grid, title, ALIGN_LEFT));
        json_object_set_new_nocheck(sheet->columns, title, column);
    }
    AUTO_FREE char *text = plain_text(value);
    grid_set(&sheet->grid, sheet->row, (size_t)json_integer_value(column), text);
}

static void put_under(struct sheet *sheet, const char *path, const char *key, const json_t *value)
{
    AUTO_FREE char *title = join_path(path, key);
    put(sheet, title, value);
}

static void put_identity(struct sheet *sheet, const json_t *summary)
{
    static const char *const members[] = {"status", "reason",   "note",
                                          "n",      "emulated", "lower_bounds"};
    put(sheet, "cell", json_object_get(summary, "cell"));
    const json_t *params = json_object_get(summary, "params");
    const char *key;
    json_t *unused;
    json_object_foreach(sheet->keys, key, unused)
        put(sheet, key, json_object_get(params, key));
    for (size_t i = 0; i < COUNT_OF(members); i++)
        put(sheet, members[i], json_object_get(summary, members[i]));
    put(sheet, "dut.kernel", member_at(summary, "dut.kernel"));
    put(sheet, "dut.cpu", member_at(summary, "dut.cpu"));
    if (json_array_size(json_object_get(summary, "input_notes")))
        put(sheet, "input_notes", json_object_get(summary, "input_notes"));
}

static void put_origin(struct sheet *sheet, const json_t *found, const struct result *cell)
{
    const json_t *last = json_array_get(cell->records, json_array_size(cell->records) - 1);
    put(sheet, "campaign", json_object_get(found, "name"));
    put(sheet, "time", json_object_get(last, "time") ?: json_object_get(found, "started"));
}

/* `known` keeps what each key's values have come to, as [title, number] or null. */
static void put_numbers(struct sheet *sheet, json_t *params, json_t *known)
{
    const char *key;
    json_t *value;
    json_object_foreach(params, key, value) {
        const char *text = json_string_value(value);
        json_t *values = member_ensure(known, key, json_object);
        if (!json_object_get(values, text)) {
            double number;
            const char *unit = sheet->number_of(key, text, &number);
            json_object_set_new(values, text,
                                unit ? json_pack("[s++, o]", key, ".", unit,
                                                 number == floor(number) && number < 0x1p53
                                                     ? json_rounded(number)
                                                     : json_measured(number))
                                     : json_null());
        }
        const json_t *entry = json_object_get(values, text);
        if (json_is_array(entry))
            put(sheet, json_string_value(json_array_get(entry, 0)), json_array_get(entry, 1));
    }
}

static void put_metrics(struct sheet *sheet, const json_t *summary)
{
    json_auto_t *flat = json_object();
    flatten(flat, "", json_object_get(summary, "metrics"));
    const char *path;
    json_t *value;
    json_object_foreach(flat, path, value) {
        /* "shortcuts" is both a key and a metric. */
        AUTO_FREE char *title =
            join_path(json_object_get(sheet->keys, path) ? "metrics" : "", path);
        put(sheet, title, value);
        const json_t *interval = json_object_get(json_object_get(summary, "intervals"), path);
        if (interval) {
            put_under(sheet, title, "low", json_array_get(interval, 0));
            put_under(sheet, title, "high", json_array_get(interval, 1));
        }
    }
}

static void write_sheet(const json_t *found, const struct campaign *campaigns,
                        key_to_number *number_of, FILE *out)
{
    json_auto_t *columns = json_object(), *keys = json_object(), *numbers = json_object();
    struct sheet sheet = {.columns = columns, .keys = keys, .number_of = number_of};
    for (size_t i = 0; i < json_array_size(found); i++) {
        json_object_update_new(keys, results_values(campaigns[i].cells, campaigns[i].cell_count));
        sheet.grid.row_count += campaigns[i].cell_count;
    }
    for (size_t i = 0; i < json_array_size(found); i++)
        for (size_t j = 0; j < campaigns[i].cell_count; j++, sheet.row++) {
            const struct result *cell = &campaigns[i].cells[j];
            json_auto_t *summary = summary_with_timeline(cell);
            put_origin(&sheet, json_array_get(found, i), cell);
            put_identity(&sheet, summary);
            put_numbers(&sheet, cell->params, numbers);
            put_metrics(&sheet, summary);
        }
    grid_write(&sheet.grid, OUTPUT_CSV, out);
    grid_free(&sheet.grid);
}

bool export_csv(const char *const *paths, size_t count, key_to_number *number_of, FILE *out)
{
    json_auto_t *found = campaigns_find(paths, count);
    AUTO_FREE struct campaign *campaigns = allocate(json_array_size(found), sizeof *campaigns);
    bool loaded = found;
    for (size_t i = 0; loaded && i < json_array_size(found); i++)
        loaded = campaign_load_found(&campaigns[i], json_array_get(found, i));
    if (loaded)
        write_sheet(found, campaigns, number_of, out);
    for (size_t i = 0; i < json_array_size(found); i++)
        campaign_free(&campaigns[i]);
    return loaded;
}
