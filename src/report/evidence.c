#include "evidence.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "flame.h"
#include "results/store/members.h"
#include "results/store/parse.h"

static json_t *list_trials(const json_t *trials)
{
    json_t *list = json_array(), *trial;
    size_t i;
    json_array_foreach(trials, i, trial) {
        const json_t *discarded = json_object_get(trial, "discarded");
        json_array_append_new(list,
                              json_pack("[O?O?O?b]", json_object_get(trial, "offered_pps"),
                                        json_object_get(trial, "forwarded_pps"),
                                        json_object_get(trial, "loss_ratio"),
                                        json_is_string(discarded) || json_is_true(discarded)));
    }
    return list;
}

static void add_trials(json_t *evidence, const json_t *record)
{
    json_auto_t *trials = parse_deferred(json_object_get(record, "metrics"), "trials");
    if (json_array_size(trials))
        json_object_set_new(evidence, "trials", list_trials(trials));
}

static void add_flame(json_t *evidence, const json_t *record, size_t *flames)
{
    const char *path = json_string_value(member_at(record, "metrics.profile.folded"));
    if (!path || !record_folder(record))
        return;
    json_t *flame = NULL;
    if ((*flames)++ < FLAMES_MAX)
        flame = flame_read(record_folder(record), path);
    else
        failure_set("a report holds %d flame graphs; these stacks are in %s", FLAMES_MAX, path);
    json_object_set_new(evidence, flame ? "flame" : "flame_error",
                        flame ?: json_text(failure_message()));
}

/* A cell that has a timeline. */
struct flood {
    double survival;
    size_t place;
    const json_t *metrics;
};

static int worst_first(const void *left, const void *right)
{
    const struct flood *a = left, *b = right;
    if (a->survival != b->survival)
        return a->survival < b->survival ? -1 : 1;
    return a->place < b->place ? -1 : 1;
}

static void add_timelines(json_t *list, struct flood *floods, size_t count)
{
    json_auto_t *excuse = json_sprintf("a report holds those of the %d cells that fared worst, and "
                                       "fwdlab show --json has them all",
                                       TIMELINES_MAX);
    qsort(floods, count, sizeof *floods, worst_first);
    for (size_t i = 0; i < count; i++) {
        json_t *evidence = json_array_get(list, floods[i].place);
        if (i < TIMELINES_MAX)
            json_object_set_new(evidence, "timeline",
                                parse_deferred(floods[i].metrics, "timeline") ?: json_null());
        else
            json_object_set(evidence, "timeline_error", excuse);
    }
}

json_t *section_evidence(const struct section *section)
{
    json_t *list = json_array();
    AUTO_FREE struct flood *floods = allocate(section->count, sizeof *floods);
    size_t flames = 0, flood_count = 0;
    for (size_t i = 0; i < section->count; i++) {
        const json_t *record = result_typical_record(&section->cells[i]);
        const json_t *measured = json_object_get(record, "metrics");
        json_t *evidence = json_object();
        add_trials(evidence, record);
        add_flame(evidence, record, &flames);
        json_array_append_new(list, evidence);
        if (json_is_string(json_object_get(measured, "timeline")))
            floods[flood_count++] = (struct flood){
                fmin(1, result_estimate(&section->cells[i], "valid_survival").value), i, measured};
    }
    add_timelines(list, floods, flood_count);
    return list;
}
