#include "group.h"

#include <inttypes.h>
#include <stdlib.h>

#include "common/memory.h"
#include "host/progress.h"
#include "lab_share.h"
#include "results/store/members.h"
#include "rounds.h"

struct taking {
    const struct group_run *run;
    struct rounds rounds;
    size_t routers;
    const struct member *baseline; /* if it is measured again for this group */
    bool collected[TESTBED_LABS_MAX];
};

static struct member *add_member(struct taking *taking, unsigned repeat)
{
    struct member *member = &taking->rounds.members[taking->rounds.count++];
    *member = (struct member){.survey = taking->run->survey,
                              .folder = taking->run->folder,
                              .repeat = repeat,
                              .sets_up = true,
                              .router = taking->routers++};
    return member;
}

static bool add_cell(struct taking *taking, size_t index, unsigned repeat, bool is_stored)
{
    const struct cell_outline *outlines = taking->run->survey->outlines;
    struct member *member = add_member(taking, repeat);
    member->is_stored = is_stored;
    for (const struct member *other = taking->rounds.members; other < member; other++)
        if (other->sets_up && outlines[other->cell.index].router == outlines[index].router) {
            member->sets_up = false;
            member->router = other->router;
            taking->routers--;
        }
    const json_t *before = store_find(taking->run->store, index, repeat - 1);
    if (record_has_status(before, "ok"))
        member->previous = json_incref(json_object_get(before, "metrics"));
    return plan_cell(taking->run->plan, index, &member->cell);
}

/* The share needs no interval, so the first repeat is enough. */
static void add_lab_share(struct taking *taking, struct member *member)
{
    struct rounds *rounds = &taking->rounds;
    AUTO(cell_free) struct cell cell = {0};
    if (member->repeat > 1 || !member->is_stored || !lab_share_cell(&member->cell, &cell))
        return;
    for (const struct member *other = rounds->members; other < member; other++)
        if (other->lab_share && json_equal(other->lab_share->cell.params, cell.params))
            member->lab_share = other->lab_share;
    if (member->lab_share || rounds->count == TESTBED_LABS_MAX)
        return;
    struct member *added = add_member(taking, member->repeat);
    added->cell = cell;
    cell = (struct cell){0};
    member->lab_share = added;
}

static int by_cell(const void *left, const void *right)
{
    return (int)((const struct step *)left)->cell - (int)((const struct step *)right)->cell;
}

static bool add_members(struct taking *taking, const struct group *group)
{
    struct step steps[GROUP_CELLS_MAX];
    memcpy(steps, group->steps, group->count * sizeof *steps);
    qsort(steps, group->count, sizeof *steps, by_cell);
    if (group->adds_baseline) {
        struct member *baseline = taking->rounds.members;
        if (!add_cell(taking, taking->run->survey->outlines[steps->cell].baseline, steps->repeat,
                      false))
            return false;
        baseline->cell.capture = NULL; /* its files are those of its own record */
        baseline->cell.profiles = false;
        taking->baseline = baseline;
    }
    for (size_t i = 0; i < group->count; i++)
        if (!add_cell(taking, steps[i].cell, steps[i].repeat, true))
            return false;
    for (size_t i = 0, count = taking->rounds.count; i < count; i++)
        add_lab_share(taking, &taking->rounds.members[i]);
    return true;
}

static json_t *abridged(const json_t *record)
{
    json_t *metrics = json_copy(json_object_get(record, "metrics"));
    json_object_del(metrics, "trials");
    json_object_del(metrics, "timeline");
    return json_pack("{s:O, s:O, s:o, s:O*}", "cell", json_object_get(record, "cell"), "status",
                     json_object_get(record, "status"), "metrics", metrics, "slices",
                     json_object_get(record, "slices"));
}

static void add_references(const struct taking *taking, const struct member *member)
{
    json_t *record = member->record, *host = host_speed_pack(&member->speed);
    if (host)
        json_object_set_new(record, "host", host);
    if (taking->rounds.count > 1)
        json_object_set_new(record, "group", json_sprintf("%016" PRIx64, taking->rounds.id));
    if (taking->baseline && taking->baseline->record)
        json_object_set_new(record, "baseline", abridged(taking->baseline->record));
    if (member->lab_share && record_has_status(member->lab_share->record, "ok"))
        lab_share_add(record, member->lab_share->record);
}

static bool store_record(const struct taking *taking, const struct member *member)
{
    const struct group_run *run = taking->run;
    json_t *record = member->record;
    add_references(taking, member);
    if (!store_append(run->store, record))
        return false;
    run->stored(run->context, record);
    const char *remark = member_text(record, *member_text(record, "reason") ? "reason" : "note");
    AUTO_FREE char *label = survey_label(run->survey, &member->cell);
    if (*remark)
        progress_notice("%s: %s: %s", label, member_text(record, "status"), remark);
    return true;
}

static bool has_finished(const struct member *member)
{
    return !member || member->turn.state == TURN_FINISHED;
}

static bool collect(struct rounds *rounds, void *context)
{
    struct taking *taking = context;
    for (size_t i = 0; i < rounds->count; i++) {
        const struct member *member = &rounds->members[i];
        if (!member->is_stored || taking->collected[i] || !has_finished(member) ||
            !has_finished(taking->baseline) || !has_finished(member->lab_share))
            continue;
        taking->collected[i] = true;
        if (member->record && !store_record(taking, member))
            return false;
    }
    return true;
}

static void announce(const struct taking *taking, const struct group *group)
{
    const struct member *first = &taking->rounds.members[group->adds_baseline];
    AUTO_FREE char *label = survey_label(taking->run->survey, &first->cell);
    AUTO_FREE char *text =
        format_text(group->count > 1 ? "%s and %zu more, in turns" : "%s", label, group->count - 1);
    progress_step(text, group->count, group->expected_s);
}

bool group_take(const struct group_run *run, const struct group *group, struct testbed *testbed)
{
    AUTO_FREE struct taking *taking = allocate(1, sizeof *taking);
    struct rounds *rounds = &taking->rounds;
    taking->run = run;
    rounds->collect = collect;
    rounds->context = taking;
    arc4random_buf(&rounds->id, sizeof rounds->id);
    bool taken = add_members(taking, group);
    if (taken) {
        announce(taking, group);
        taken = rounds_run(rounds, testbed);
    }
    for (size_t i = 0; i < rounds->count; i++)
        member_free(&rounds->members[i]);
    return taken;
}
