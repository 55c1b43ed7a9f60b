#include "export.h"

#include "common/memory.h"
#include "grid.h"
#include "results/stats/metric.h"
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

void export_csv(const struct campaign *campaign, FILE *out)
{
    json_auto_t *columns = json_object();
    json_auto_t *keys = results_values(campaign->cells, campaign->cell_count);
    struct sheet sheet = {{.row_count = campaign->cell_count}, columns, keys, 0};
    for (; sheet.row < campaign->cell_count; sheet.row++) {
        json_auto_t *summary = summary_with_timeline(&campaign->cells[sheet.row]);
        put_identity(&sheet, summary);
        put_metrics(&sheet, summary);
    }
    grid_write(&sheet.grid, OUTPUT_CSV, out);
    grid_free(&sheet.grid);
}
