/* A history for programs and CI systems. */
#include "trend.h"

#include <math.h>

#include "common/memory.h"
#include "junit.h"
#include "results/store/members.h"

static json_t *describe_point(const struct point *point)
{
    /* clang-format off */
    return json_pack("{sI ss sI so s[oo] sb so so}",
        "campaign", (json_int_t)point->campaign,
        "status", point->status,
        "n", (json_int_t)point->repeats.repeats,
        "value", json_measured(point->figure.value),
        "interval", json_measured(point->figure.low), json_measured(point->figure.high),
        "lower_bound", point->is_bound,
        "steadied", json_measured(point->steadied),
        "level", json_measured(point->level));
    /* clang-format on */
}

static json_t *describe_turning(const struct history *history, const struct course *course,
                                const struct turning *turning)
{
    AUTO_FREE char *text = turning_text(history, course, turning);
    /* clang-format off */
    return json_pack("{sI ss so so so s[oo] sO ss}",
        "campaign", (json_int_t)course->points[turning->point].campaign,
        "verdict", turning_verdict(course, turning),
        "before", json_measured(turning->before),
        "after", json_measured(turning->after),
        "change_percent", json_measured(100 * turning->share.value),
        "interval_percent", json_measured(100 * turning->share.low), json_measured(100 * turning->share.high),
        "differences", turning->differences,
        "text", text);
    /* clang-format on */
}

static json_t *describe_course(const struct history *history, const struct course *course)
{
    json_t *points = json_array(), *changes = json_array();
    for (size_t i = 0; i < course->count; i++)
        json_array_append_new(points, describe_point(&course->points[i]));
    for (size_t i = 0; i < course->turning_count; i++)
        json_array_append_new(changes, describe_turning(history, course, &course->turnings[i]));
    AUTO_FREE char *name = course_name(history, course);
    /* clang-format off */
    return json_pack("{ss sO so ss? sb so so so so}",
        "name", name,
        "params", course->keys,
        "baseline", course->baseline == NO_BASELINE ? json_null() : json_integer((json_int_t)course->baseline),
        "metric", course->metric ? course->metric->path : NULL,
        "regression", course_regressed(history, course),
        "noise_percent", json_measured(100 * course->noise),
        "detectable_percent", json_measured(100 * course->detectable),
        "changes", changes,
        "points", points);
    /* clang-format on */
}

json_t *trend_json(const struct history *history)
{
    json_t *campaigns = json_array(), *series = json_array(), *found;
    size_t i;
    json_array_foreach(history->campaigns, i, found)
        json_array_append_new(campaigns, json_pack("{ss ss ss}", "name", member_text(found, "name"),
                                                   "started", member_text(found, "started"),
                                                   "label", member_text(found, "label")));
    for (i = 0; i < history->count; i++)
        json_array_append_new(series, describe_course(history, &history->courses[i]));
    return json_pack("{sb sf so so}", "regression", history_regressed(history), "threshold_percent",
                     100 * history->threshold, "campaigns", campaigns, "series", series);
}

static void add_case(json_t *cases, const struct history *history, const struct course *course)
{
    const struct point *latest = course_latest(history, course);
    AUTO_FREE char *name = course_name(history, course), *message = NULL;
    AUTO_FREE char *group = format_text("fwdlab.%s", member_text(course->keys, "measure"));
    enum junit_outcome outcome = course_regressed(history, course) ? JUNIT_FAILURE : JUNIT_PASSED;
    if (isnan(latest->figure.value)) {
        outcome = course_broke(history, course) ? JUNIT_ERROR : JUNIT_SKIPPED;
        message =
            format_text("no result in the newest campaign, where its status is %s", latest->status);
    } else if (course->turning_count) {
        message = turning_text(history, course,
                               course_regression(history, course)
                                   ?: &course->turnings[course->turning_count - 1]);
    } else {
        outcome = isnan(course->detectable) ? JUNIT_SKIPPED : outcome;
        message = format_text("%s; %s",
                              course_figure(course, latest->figure.value, latest->is_bound).text,
                              outcome == JUNIT_SKIPPED ? "too few campaigns" : "no proven change");
    }
    junit_add(cases, group, name, outcome, message);
}

bool trend_write_junit(const struct history *history, const char *path)
{
    json_auto_t *cases = json_array();
    for (size_t i = 0; i < history->count; i++)
        if (course_latest(history, &history->courses[i]))
            add_case(cases, history, &history->courses[i]);
    return junit_write(cases, "fwdlab trend", path);
}
