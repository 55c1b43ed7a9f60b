#include "faults.h"

#include "common/memory.h"
#include "results/stats/metric.h"
#include "results/store/members.h"

enum { CAUSES_SHOWN = 3 };
#define MINOR_SHARE 0.005 /* of the loss; less would read 0% */

static double add_cause(json_t *totals, const char *cause, const json_t *count)
{
    double frames = json_number_value(count);
    if (frames <= 0)
        return 0;
    double before = json_number_value(json_object_get(totals, cause));
    json_object_set_new(totals, cause, json_real(before + frames));
    return frames;
}

/* Adds up all repeats, since a median would hide a cause that struck only once. */
static double total_causes(const struct result *cell, json_t *totals)
{
    double lost = 0;
    size_t i;
    const char *cause;
    json_t *record, *count;
    json_array_foreach(cell->ok, i, record) {
        json_t *drops = member_at(record, "metrics.drops");
        json_object_foreach(drops, cause, count)
            lost += add_cause(totals, cause, count);
        lost += add_cause(totals, "unexplained", member_at(record, "metrics.unexplained"));
    }
    return lost;
}

static const char *largest(json_t *totals, double *frames)
{
    const char *best = NULL, *cause;
    json_t *count;
    *frames = 0;
    json_object_foreach(totals, cause, count) {
        if (json_number_value(count) > *frames) {
            best = cause;
            *frames = json_number_value(count);
        }
    }
    return best;
}

/* Beside a median loss of 0%, a cause needs explaining. */
static void note_rarity(char **text, const struct result *cell)
{
    AUTO(samples_free) struct samples losses = result_samples(cell, "loss_ratio");
    size_t lossy = 0;
    for (size_t i = 0; i < losses.count; i++)
        lossy += losses.values[i] > 0;
    if (lossy && 2 * lossy < losses.count)
        text_append(text, " ", phrase_of("(in %zu of %zu)", lossy, losses.count).text);
}

static char *describe_causes(const struct result *cell)
{
    json_auto_t *totals = json_object();
    double lost = total_causes(cell, totals), frames;
    char *text = NULL;
    for (int shown = 0; shown < CAUSES_SHOWN; shown++) {
        const char *cause = largest(totals, &frames);
        if (!cause || (shown && frames < MINOR_SHARE * lost))
            break;
        text_append(&text, ", ", cause);
        if (frames <= (1 - MINOR_SHARE) * lost)
            text_append(&text, " ", phrase_of("%.0f%%", 100 * frames / lost).text);
        json_object_del(totals, cause);
    }
    if (text)
        note_rarity(&text, cell);
    return text;
}

static char *describe_damage(const struct result *cell)
{
    static const char *const kinds[] = {"corrupted", "duplicated", "reordered"};
    char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        AUTO(samples_free) struct samples samples = result_samples(cell, kinds[i]);
        double frames = 0;
        for (size_t j = 0; j < samples.count; j++)
            frames += samples.values[j];
        if (frames > 0)
            text_append(&text, ", ", phrase_of("%.0f %s", frames, kinds[i]).text);
    }
    return text;
}

void add_faults(struct grid *grid, const struct result *cells)
{
    size_t causes_column = grid_add_column(grid, "lost to", ALIGN_LEFT);
    size_t damage_column = grid_add_column(grid, "in all repeats", ALIGN_LEFT);
    bool only_overload = true; /* that max intends, and so no news */
    for (size_t row = 0; row < grid->row_count; row++) {
        AUTO_FREE char *causes = describe_causes(&cells[row]);
        AUTO_FREE char *damage = describe_damage(&cells[row]);
        grid_set(grid, row, causes_column, causes ? causes : "");
        grid_set(grid, row, damage_column, damage ? damage : "");
        only_overload &= !causes || (result_has(&cells[row], "overload_pps") &&
                                     strcmp(causes, "dut_ring_full") == 0);
    }
    for (size_t row = 0; only_overload && row < grid->row_count; row++)
        grid_set(grid, row, causes_column, "");
}
