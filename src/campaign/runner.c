#include "runner.h"

#include <stdlib.h>

#include "common/memory.h"
#include "common/stop.h"
#include "group.h"
#include "host/progress.h"
#include "member.h"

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

bool campaign_run(struct campaign_run *run)
{
    AUTO(schedule_free) struct schedule rest = resume(run, &run->survey->schedule);
    if (run->finished)
        progress_notice("Resuming: %zu of %zu records are there already", run->finished,
                        run->planned);
    struct testbed testbed = {0};
    progress_start();
    bool stored = take_steps(run, &rest, &testbed);
    AUTO_FREE char *failure = stored ? NULL : format_text("%s", failure_message());
    testbed_free(&testbed);
    progress_stop();
    return stored || fail("%s", failure);
}
