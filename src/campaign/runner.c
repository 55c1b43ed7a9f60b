#include "runner.h"

#include <stdlib.h>
#include <sys/param.h>

#include "common/memory.h"
#include "common/stop.h"
#include "group.h"
#include "host/progress.h"
#include "member.h"
#include "results/stats/precision.h"

static bool is_final(const json_t *record)
{
    return record_has_status(record, "ok") || record_has_status(record, "skipped");
}

static void account_for(void *context, const json_t *record)
{
    struct campaign_run *run = context;
    run->finished++;
    run->bad += !is_final(record);
    if (run->print_records) {
        AUTO_FREE char *line = record_line(record);
        progress_output(line);
    }
}

/* The steps that are still to do. */
static struct schedule resume(struct campaign_run *run, const struct schedule *all)
{
    struct schedule rest = {.steps = allocate(all->count, sizeof *rest.steps)};
    run->planned += all->count;
    for (size_t i = 0; i < all->count; i++) {
        const json_t *record = store_find(run->store, all->steps[i].cell, all->steps[i].repeat);
        if (is_final(record))
            account_for(run, record);
        else
            rest.steps[rest.count++] = all->steps[i];
    }
    return rest;
}

static bool take_steps(struct campaign_run *run, const struct schedule *steps,
                       struct testbed *testbed)
{
    const struct survey *survey = run->survey;
    struct group_run groups = {run->plan, survey, run->folder, run->store, account_for, run};
    progress_expect(steps->count, survey_seconds(survey, steps));
    for (size_t first = 0; first < steps->count && !stop_requested();) {
        struct group group = schedule_group(steps, first, survey->outlines, survey->memory_bytes);
        if (!group_take(&groups, &group, testbed))
            return false;
        first += group.count;
    }
    return true;
}

/* The cells that have a record of this repeat already, and those whose change is not yet known as
 * closely as `precision` asks. */
static bool choose_steps(const struct campaign_run *run, unsigned repeat, struct schedule *steps)
{
    size_t count = run->plan->cell_count;
    AUTO_FREE bool *wanted = allocate(count, sizeof *wanted);
    bool begun = false;
    for (size_t cell = 0; cell < count; cell++)
        begun |= wanted[cell] = store_find(run->store, cell, repeat);
    AUTO(campaign_free) struct campaign campaign = {0};
    if (!begun && !campaign_load(&campaign, &run->folder, 1))
        return false;
    if (!begun)
        precision_unmet(&campaign, run->survey->precision, wanted);
    steps->steps = allocate(count, sizeof *steps->steps);
    for (uint32_t cell = 0; cell < count; cell++)
        if (wanted[cell] && !run->survey->outlines[cell].is_exact)
            steps->steps[steps->count++] = (struct step){cell, repeat};
    schedule_sort(steps, run->survey->outlines);
    return true;
}

/* Shards each add repeats until their own records suffice, under numbers that no other uses. */
static bool add_repeats(struct campaign_run *run, struct testbed *testbed, int64_t start_ns)
{
    const struct survey *survey = run->survey;
    unsigned repeat = 0;
    for (size_t cell = 0; cell < run->plan->cell_count; cell++)
        repeat = MAX(repeat, survey->outlines[cell].repeats);
    int64_t last_took_ns = 0;
    for (repeat += survey->shard.index + 1; !stop_requested(); repeat += survey->shard.count) {
        AUTO(schedule_free) struct schedule steps = {0};
        int64_t begin_ns = now_ns();
        if (!choose_steps(run, repeat, &steps))
            return false;
        if (!steps.count)
            break;
        bool is_new = !store_find(run->store, steps.steps->cell, repeat);
        bool is_late = begin_ns + last_took_ns - start_ns > survey->time_limit_ns;
        if (is_new && (is_late || run->planned + steps.count > CAMPAIGN_RECORDS_MAX)) {
            progress_notice(
                "Note: precision=%g%% was not reached within %s", 100 * survey->precision,
                is_late ? "time_limit; resuming adds more repeats" : "a million records");
            break;
        }
        AUTO(schedule_free) struct schedule rest = resume(run, &steps);
        if (!take_steps(run, &rest, testbed))
            return false;
        last_took_ns = now_ns() - begin_ns;
    }
    return true;
}

/* The first step whose record is final, or the first whose record is not; NULL if there is none. */
static const struct step *first_step(const struct campaign_run *run, bool is_done)
{
    const struct schedule *all = &run->survey->schedule;
    for (const struct step *step = all->steps; step < all->steps + all->count; step++)
        if (is_final(store_find(run->store, step->cell, step->repeat)) == is_done)
            return step;
    return NULL;
}

bool campaign_can_resume(const struct campaign_run *run)
{
    const struct step *done = first_step(run, true);
    AUTO(cell_free) struct cell cell = {0};
    if (!done || !plan_cell(run->plan, done->cell, &cell))
        return !done;
    const json_t *record = store_find(run->store, done->cell, done->repeat);
    return json_equal(cell.params, json_object_get(record, "params")) || !first_step(run, false) ||
           fail("%s was begun by a release with other keys or defaults; give a new --out",
                run->folder);
}

bool campaign_run(struct campaign_run *run)
{
    AUTO(schedule_free) struct schedule rest = resume(run, &run->survey->schedule);
    if (run->finished)
        progress_notice("Resuming: %zu of %zu records are there already", run->finished,
                        run->planned);
    struct testbed testbed = {0};
    progress_start();
    int64_t start_ns = now_ns();
    bool stored = take_steps(run, &rest, &testbed) &&
                  (run->survey->precision == 0 || add_repeats(run, &testbed, start_ns));
    AUTO_FREE char *failure = stored ? NULL : format_text("%s", failure_message());
    testbed_free(&testbed);
    progress_stop();
    return stored || fail("%s", failure);
}
