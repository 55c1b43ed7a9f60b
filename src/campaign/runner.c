#include "runner.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "lab/router.h"
#include "measure/measure.h"

enum { ATTEMPTS_MAX = 3 };

json_t *timestamp(void)
{
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return json_string(text);
}

static bool has_status(const json_t *record, const char *status)
{
    const char *found = json_string_value(json_object_get(record, "status"));
    return found && strcmp(found, status) == 0;
}

static bool is_final(const json_t *record)
{
    return has_status(record, "ok") || has_status(record, "skipped");
}

/* A failure is the DUT's only if its agent is the one that failed. */
static const char *status_of_failure(const struct lab *lab)
{
    if (failure_is_unsupported())
        return "skipped";
    return lab->dut.erred || lab->dut_is_silent ? "failed" : "invalid";
}

static json_t *optional_text(const char *text)
{
    return text ? json_text(text) : json_null();
}

static json_t *take_record(const struct campaign_run *run, struct lab *lab, const struct cell *cell,
                           unsigned repeat, bool *disturbed)
{
    const json_t *before = repeat > 1 ? store_find(run->store, cell->index, repeat - 1) : NULL;
    struct measurement measurement = {
        .lab = lab,
        .cell = cell,
        .previous = has_status(before, "ok") ? json_object_get(before, "metrics") : NULL,
        .metrics = json_object(),
    };
    lab->dut.erred = false;
    bool done = survey_inputs_unchanged(run->survey, cell) && lab_begin_turn(lab, cell) &&
                measurement_take(&measurement, run->folder, repeat);
    if (!done && lab->kind && lab->kind->explain)
        lab->kind->explain(lab);
    const char *status = !done ? status_of_failure(lab) : measurement.spoiled ? "invalid" : "ok";
    json_t *reason = optional_text(done ? measurement.spoiled : failure_message());
    json_t *record = json_pack(
        "{s:I, s:O, s:i, s:s, s:o, s:o, s:o, s:o, s:o?, s:O?}", "cell", (json_int_t)cell->index,
        "params", cell->params, "repeat", repeat, "status", status, "reason", reason, "note",
        optional_text(measurement.note), "time", timestamp(), "metrics", measurement.metrics, "dut",
        router_describe(lab), "tester", lab->tester_facts);
    *disturbed = done && measurement.disturbed;
    if (!done)
        lab_stop(lab);
    free(measurement.spoiled);
    free(measurement.note);
    return record;
}

static void account_for(struct campaign_run *run, const json_t *record)
{
    run->finished++;
    run->bad += !is_final(record);
    if (run->print_records) {
        AUTO_FREE char *line = record_line(record);
        progress_output(line);
    }
}

static bool take_step(struct campaign_run *run, struct lab *lab, const struct step *step)
{
    AUTO(cell_free) struct cell cell = {0};
    if (!plan_cell(run->plan, step->cell, &cell))
        return false;
    AUTO_FREE char *label = survey_label(run->survey, &cell);
    progress_step(label, step->expected_s);
    json_auto_t *record = NULL;
    bool disturbed = true;
    for (int attempt = 0; disturbed && attempt < ATTEMPTS_MAX && !(attempt && stop_requested());
         attempt++) {
        json_decref(record);
        record = take_record(run, lab, &cell, step->repeat, &disturbed);
    }
    lab_end_turn(lab);
    if (stop_requested() && !has_status(record, "ok"))
        return true;
    if (!store_append(run->store, record))
        return false;
    account_for(run, record);
    const char *remark = json_string_value(json_object_get(record, "reason"));
    if (!remark)
        remark = json_string_value(json_object_get(record, "note"));
    if (remark)
        progress_notice("%s: %s: %s", label, json_string_value(json_object_get(record, "status")),
                        remark);
    return true;
}

/* The steps that are still to do. */
static struct schedule resume(struct campaign_run *run)
{
    const struct schedule *all = &run->survey->schedule;
    struct schedule rest = {.steps = allocate(all->count, sizeof *rest.steps)};
    for (size_t i = 0; i < all->count; i++) {
        const json_t *record = store_find(run->store, all->steps[i].cell, all->steps[i].repeat);
        if (is_final(record))
            account_for(run, record);
        else
            rest.steps[rest.count++] = all->steps[i];
    }
    if (run->finished)
        progress_notice("Resuming: %zu of %zu records are there already", run->finished,
                        all->count);
    return rest;
}

bool campaign_run(struct campaign_run *run)
{
    AUTO(schedule_free) struct schedule rest = resume(run);
    struct lab lab = {0};
    bool stored = true;
    progress_start(rest.count, schedule_seconds(&rest));
    for (size_t i = 0; i < rest.count && stored && !stop_requested(); i++)
        stored = take_step(run, &lab, &rest.steps[i]);
    AUTO_FREE char *failure = stored ? NULL : format_text("%s", failure_message());
    lab_free(&lab);
    progress_stop();
    return stored || fail("%s", failure);
}
