#include "member.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/stop.h"
#include "lab/lifecycle.h"
#include "lab/router.h"
#include "measure/input_notes.h"
#include "measure/take.h"

enum { ATTEMPTS_MAX = 3 };

json_t *timestamp(void)
{
    char text[32];
    struct tm parts;
    strftime(text, sizeof text, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &parts));
    return json_string(text);
}

bool record_has_status(const json_t *record, const char *status)
{
    const char *found = json_string_value(json_object_get(record, "status"));
    return found && strcmp(found, status) == 0;
}

static const char *status_of_failure(struct lab *lab)
{
    bool is_duts = lab_blame_dut(lab);
    if (lab->kind && lab->kind->explain)
        lab->kind->explain(lab);
    return failure_is_unsupported() ? "skipped" : is_duts ? "failed" : "invalid";
}

static json_t *optional_text(const char *text)
{
    return text ? json_text(text) : json_null();
}

json_t *member_record(const struct member *member, struct measurement *measurement, bool done)
{
    struct lab *lab = measurement->lab;
    const char *status = !done ? status_of_failure(lab) : measurement->spoiled ? "invalid" : "ok";
    json_t *reason = optional_text(done ? measurement->spoiled : failure_message());
    json_t *record = json_pack("{s:I, s:O, s:i, s:s, s:o, s:o, s:o, s:o, s:o?, s:O?, s:o*}", "cell",
                               (json_int_t)member->cell.index, "params", member->cell.params,
                               "repeat", member->repeat, "status", status, "reason", reason, "note",
                               optional_text(measurement->note), "time", timestamp(), "metrics",
                               measurement->metrics ?: json_object(), "dut", router_describe(lab),
                               "tester", lab->tester_facts, "slices", measurement->slices);
    json_object_set_new(record, "input_notes", input_notes(measurement));
    if (!done)
        lab_stop(lab);
    free(measurement->spoiled);
    free(measurement->note);
    return record;
}

static bool may_go_on(void)
{
    return !stop_requested() || fail("interrupted");
}

static bool make_ready(const struct member *member)
{
    member->lab->dut.erred = false;
    return may_go_on() && lab_make_ready(member->lab, &member->cell);
}

/* Returns whether something passing disturbed it, so that all of it is worth doing again. */
static bool take_record(struct member *member)
{
    struct measurement measurement = {.lab = member->lab,
                                      .cell = &member->cell,
                                      .turn = &member->turn,
                                      .previous = member->previous,
                                      .metrics = json_object()};
    bool done =
        make_ready(member) && measurement_take(&measurement, member->folder, member->repeat);
    json_decref(member->record);
    member->record = member_record(member, &measurement, done);
    return done && measurement.disturbed;
}

static void measure(struct member *member)
{
    for (int attempt = 1; take_record(member) && attempt < ATTEMPTS_MAX && may_go_on(); attempt++)
        if (member->cell.leaves_state)
            lab_stop(member->lab);
}

/* Before the CPUs are reserved, so that other runs need not wait for a download or a build. */
static bool fetch(const struct member *member)
{
    const struct cell *cell = &member->cell;
    return may_go_on() && survey_inputs_unchanged(member->survey, cell) &&
           (!member->sets_up || !cell->lab->fetch || cell->lab->fetch(cell));
}

static void *run(void *argument)
{
    struct member *member = argument;
    bool ready = fetch(member);
    if (ready) {
        turn_end(&member->turn, TURN_WANTED);
        ready = !member->sets_up || make_ready(member);
    }
    if (ready) {
        turn_end(&member->turn, TURN_WANTED);
        measure(member);
    } else {
        struct lab no_lab = {0};
        member->record = member_record(
            member, &(struct measurement){.lab = member->lab ?: &no_lab, .cell = &member->cell},
            false);
    }
    if (stop_requested() && !record_has_status(member->record, "ok")) {
        json_decref(member->record);
        member->record = NULL;
    }
    turn_end(&member->turn, TURN_FINISHED);
    return NULL;
}

void member_start(struct member *member)
{
    turn_init(&member->turn);
    thread_start(&member->thread, run, member);
    turn_await_end(&member->turn);
}

void member_free(struct member *member)
{
    if (member->turn.state == TURN_FINISHED)
        pthread_join(member->thread, NULL);
    cell_free(&member->cell);
    json_decref(member->previous);
    json_decref(member->record);
}
