/* Reads the campaigns one at a time, and keeps a point of each cell. */
#include "history.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "drift.h"
#include "results/store/collection.h"
#include "results/store/members.h"
#include "series.h"

struct reader {
    struct history *history;
    const struct metric *metric;
    json_t *places; /* of the courses, by identity */
    size_t campaign;
    json_t *met;    /* how many cells of this campaign have had each set of keys */
    json_t *varied; /* its axes */
};

/* What is under test from night to night, and what changes no result, unless the campaign itself
 * varies it. */
static bool may_differ(const char *key)
{
    static const char *const keys[] = {"label",   "kernel",    "kernel_repo",
                                       "repeats", "precision", "time_limit"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strcmp(key, keys[i]) == 0)
            return true;
    return false;
}

/* Defaults are left out where the plan is known, since a later version has more keys. */
static json_t *keys_of(const struct reader *reader, const struct result *cell)
{
    json_t *keys = json_object(), *value;
    const char *key;
    json_object_foreach(cell->params, key, value) {
        bool is_asked = !cell->grid || json_object_get(cell->grid, key) ||
                        strcmp(key, "measure") == 0 || strcmp(key, "lab") == 0;
        if (is_asked && json_string_length(value) &&
            (!may_differ(key) || json_object_get(reader->varied, key)))
            json_object_set(keys, key, value);
    }
    return keys;
}

static void keep_shared(struct history *history, json_t *keys)
{
    history->shared = history->shared ?: json_copy(keys);
    const char *key;
    json_t *value;
    void *next;
    json_object_foreach_safe(history->shared, next, key, value)
    {
        if (!json_equal(value, json_object_get(keys, key)))
            json_object_del(history->shared, key);
    }
}

static size_t find_course(struct reader *reader, const char *identity, struct course new)
{
    struct history *history = reader->history;
    if (!json_object_get(reader->places, identity)) {
        json_add_count(reader->places, identity, (int64_t)history->count);
        history->courses = reallocate(history->courses, history->count + 1, sizeof new);
        json_incref(new.keys);
        keep_shared(history, new.keys);
        history->courses[history->count++] = new;
    }
    return (size_t)json_get_count(reader->places, identity);
}

static struct point *add_point(const struct reader *reader, struct course *course,
                               const struct result *cell, size_t place)
{
    if (!(course->count & (course->count - 1))) /* at each power of two */
        course->points = reallocate(course->points, 2 * course->count + 1, sizeof *course->points);
    struct point *point = &course->points[course->count++];
    *point = (struct point){reader->campaign, place, result_status(cell),
                            {NAN, NAN, NAN},  NAN,   .level = NAN};
    return point;
}

/* Whether the record has the probes that bear on the metric. */
static bool read_probes(const json_t *record, const struct result *cell,
                        const struct metric *metric, double expected[PROBE_TERMS])
{
    const json_t *host = json_object_get(record, "host");
    struct host_probes probes = {json_get_number(host, "nop_ns"),
                                 json_get_number(host, "round_trip_ns")};
    bool uses_two_cpus = !result_view(cell)->per_lookup && result_machine(cell, "dut");
    double sign = metric->better == BETTER_HIGHER ? -1 : 1;
    expected[0] = sign * host_slowness(probes, false);
    expected[1] = sign * host_slowness(probes, uses_two_cpus) - expected[0];
    return isfinite(expected[1]) && unit_is_speed(metric->unit) &&
           !member_is(cell->params, "clock", "instructions");
}

static void read_repeats(struct course *course, struct point *point, const struct result *cell)
{
    const struct metric *metric = course->metric;
    AUTO(samples_free) struct samples samples = result_samples(cell, metric->path);
    if (!samples.count)
        return;
    point->figure = metric_confine(metric, estimate_mean(&samples));
    point->is_bound = result_limit(cell, metric);
    point->has_probes = samples.count == json_array_size(cell->ok);
    course->has_zero |= !samples_are_positive(&samples);
    AUTO_FREE double(*expected)[PROBE_TERMS] = allocate(samples.count, sizeof *expected);
    for (size_t i = 0; i < samples.count; i++) {
        point->has_probes &= read_probes(json_array_get(cell->ok, i), cell, metric, expected[i]);
        samples.values[i] = log(samples.values[i]);
    }
    point->repeats = level_of(samples.values, point->has_probes ? expected : NULL, samples.count);
    const char *cpu = member_text(result_machine(cell, "dut"), "cpu");
    course->cpu = course->cpu ?: format_text("%s", cpu);
    course->mixes_cpus |= strcmp(course->cpu, cpu) != 0;
}

static void read_ratio(struct reader *reader, size_t own, size_t baseline,
                       const struct result *cell, size_t place)
{
    struct course model = reader->history->courses[own];
    struct pair pair = {cell->baseline, cell};
    if (!model.metric || !unit_is_speed(model.metric->unit) || result_limit(cell, model.metric) ||
        result_limit(cell->baseline, model.metric) || !pair_took_turns(pair, model.metric))
        return;
    struct difference difference = pairs_difference(&pair, 1, model.metric);
    AUTO_FREE char *identity = format_text("%zu/%zu", own, baseline);
    size_t found =
        find_course(reader, identity,
                    (struct course){model.keys, model.alike, baseline, .metric = model.metric});
    struct point *point = add_point(reader, &reader->history->courses[found], cell, place);
    double ratio = difference.after - difference.before, margin = difference_margin(&difference, 1);
    point->figure = (struct estimate){exp(ratio), exp(ratio - margin), exp(ratio + margin)};
    double repeats = (double)difference.repeats;
    point->repeats =
        (struct level){ratio, .repeats = difference.repeats,
                       .within = {.yy = fmax(0, difference.variance * repeats * (repeats - 1)),
                                  .freedom = repeats - 1}};
}

static size_t read_cell(struct reader *reader, const struct result *cell, size_t place)
{
    json_auto_t *keys = keys_of(reader, cell);
    AUTO_FREE char *text = json_dumps(keys, JSON_COMPACT | JSON_SORT_KEYS);
    const char *key;
    json_t *unused;
    json_object_foreach(reader->varied, key,
                        unused) /* an unset key names it, but is no part of its identity */
        if (json_object_get(cell->grid, key) && !*member_text(cell->params, key))
            json_object_set_new(keys, key, json_string(""));
    size_t alike = (size_t)json_get_count(reader->met, text);
    json_add_count(reader->met, text, 1);
    AUTO_FREE char *identity = format_text("%s%zu", text, alike);
    size_t found =
        find_course(reader, identity, (struct course){keys, alike, .baseline = NO_BASELINE});
    struct course *course = &reader->history->courses[found];
    struct point *point = add_point(reader, course, cell, place);
    const struct metric *metric = reader->metric ?: result_headline(cell);
    if (!course->metric && metric && result_has(cell, metric->path))
        course->metric = metric;
    if (course->metric)
        read_repeats(course, point, cell);
    return found;
}

static bool read_campaign(struct reader *reader, json_t *found)
{
    AUTO(campaign_free) struct campaign campaign;
    if (!campaign_load_found(&campaign, found))
        return false;
    json_object_set_new(found, "label", json_string(campaign_label(&campaign)));
    json_auto_t *met = json_object(), *varied = results_axes(campaign.cells, campaign.cell_count);
    reader->met = met;
    reader->varied = varied;
    AUTO_FREE size_t *courses = allocate(campaign.cell_count, sizeof *courses);
    for (size_t i = 0; i < campaign.cell_count; i++) {
        const struct result *cell = &campaign.cells[i];
        courses[i] = read_cell(reader, cell, i);
        if (cell->baseline < cell)
            read_ratio(reader, courses[i], courses[cell->baseline - campaign.cells], cell, i);
    }
    return true;
}

bool history_read(struct history *history, json_t *campaigns, const struct metric *metric)
{
    *history = (struct history){.campaigns = json_incref(campaigns)};
    json_auto_t *places = json_object();
    struct reader reader = {history, metric, .places = places};
    for (; reader.campaign < json_array_size(campaigns); reader.campaign++)
        if (!read_campaign(&reader, json_array_get(campaigns, reader.campaign)))
            return false;
    return true;
}

void history_free(struct history *history)
{
    for (struct course *course = history->courses; course < history->courses + history->count;
         course++) {
        for (size_t i = 0; i < course->turning_count; i++)
            json_decref(course->turnings[i].differences);
        json_decref(course->keys);
        free(course->cpu);
        free(course->points);
        free(course->turnings);
    }
    free(history->courses);
    json_decref(history->shared);
    json_decref(history->campaigns);
}
