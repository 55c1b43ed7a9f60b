#include "turnings.h"

#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "differences.h"
#include "results/store/collection.h"

/* The points that have a figure, as levels. Where some figure is zero they are not logarithms, but
 * shares of `scale`. */
struct measured {
    struct level *levels;
    size_t *points, count;
    double scale;
};

static void measured_free(struct measured *measured)
{
    free_indirect(&measured->levels);
    free_indirect(&measured->points);
}

/* That one model of CPU is faster than another is a result, and no drift. */
static struct measured measured_of(const struct course *course)
{
    struct measured measured = {allocate(course->count, sizeof(struct level)),
                                allocate(course->count, sizeof(size_t)), .scale = 0};
    bool probed = !course->mixes_cpus;
    for (size_t i = 0; i < course->count; i++)
        if (course->points[i].repeats.repeats) {
            measured.points[measured.count++] = i;
            measured.scale =
                fmax(measured.scale, course->has_zero ? course->points[i].figure.value : 0);
            probed &= course->points[i].has_probes;
        }
    for (size_t i = 0; i < measured.count; i++) {
        const struct point *point = &course->points[measured.points[i]];
        const struct level *own = &point->repeats;
        if (course->has_zero)
            measured.levels[i] = (struct level){
                measured.scale > 0 ? point->figure.value / measured.scale : 0, .repeats = 1};
        else if (probed)
            measured.levels[i] = *own;
        else
            measured.levels[i] =
                (struct level){own->value, .repeats = own->repeats,
                               .within = {.yy = own->within.yy, .freedom = own->within.freedom}};
    }
    return measured;
}

static double figure_of(const struct course *course, const struct measured *measured, double value)
{
    return course->has_zero ? value * measured->scale : exp(value);
}

static struct estimate share_of(const struct course *course, const struct level_step *step)
{
    double moved = step->after - step->before, low = moved - step->margin,
           high = moved + step->margin;
    if (!course->has_zero)
        return (struct estimate){expm1(moved), expm1(low), expm1(high)};
    return (struct estimate){moved / step->before, fmax(-1, low / step->before),
                             high / step->before};
}

/* Whether most points of the lower stretch are lower bounds: then only the tester has changed. */
static bool is_testers(const struct course *course, const struct measured *measured,
                       const struct steps *steps, size_t index)
{
    const struct level_step *step = &steps->items[index];
    bool fell = step->after < step->before;
    size_t from = fell ? step->at : index ? step[-1].at : 0;
    size_t end = !fell                      ? step->at
                 : index + 1 < steps->count ? step[1].at
                                            : measured->count,
           bounds = 0;
    for (size_t i = from; i < end; i++)
        bounds += course->points[measured->points[i]].is_bound;
    return 2 * bounds > end - from;
}

static void set_levels(struct course *course, const struct measured *measured,
                       const struct steps *steps)
{
    for (size_t step = 0, from = 0, end; step <= steps->count; step++, from = end) {
        end = step < steps->count ? steps->items[step].at : measured->count;
        double level = samples_mean(&(struct samples){steps->steadied + from, end - from}, false);
        for (size_t i = from; i < end; i++) {
            struct point *point = &course->points[measured->points[i]];
            point->steadied = figure_of(course, measured, steps->steadied[i]);
            point->level = figure_of(course, measured, level);
        }
    }
}

static void find_turnings(struct course *course, double threshold, double risk)
{
    AUTO(measured_free) struct measured measured = measured_of(course);
    AUTO(steps_free)
    struct steps steps = steps_find(measured.levels, measured.count, log1p(threshold), risk);
    course->noise = steps.noise;
    course->detectable = course->has_zero ? steps.detectable : expm1(steps.detectable);
    set_levels(course, &measured, &steps);
    course->turnings = allocate(steps.count, sizeof *course->turnings);
    for (size_t i = 0; i < steps.count; i++) {
        const struct level_step *step = &steps.items[i];
        if (!is_testers(course, &measured, &steps, i))
            course->turnings[course->turning_count++] =
                (struct turning){.point = measured.points[step->at],
                                 .previous = measured.points[step->at - 1],
                                 .before = figure_of(course, &measured, step->before),
                                 .after = figure_of(course, &measured, step->after),
                                 .share = share_of(course, step),
                                 .is_worse = (step->after < step->before) ==
                                             (course->metric->better == BETTER_HIGHER)};
    }
}

/* Many cells change at the same campaign, so the one that was read last is kept. */
struct loaded {
    struct campaign campaign;
    const json_t *found;
};

static void loaded_free(struct loaded *loaded)
{
    campaign_free(&loaded->campaign);
}

static const struct result *cell_at(const struct history *history, const struct point *point,
                                    struct loaded *loaded)
{
    const json_t *found = json_array_get(history->campaigns, point->campaign);
    if (loaded->found != found) {
        campaign_free(&loaded->campaign);
        loaded->found = found;
        if (!campaign_load_found(&loaded->campaign, found))
            return NULL;
    }
    if (point->cell < loaded->campaign.cell_count)
        return &loaded->campaign.cells[point->cell];
    failure_set("a campaign has changed while it was read");
    return NULL;
}

/* For the changes at one campaign. */
static bool find_differences(const struct history *history, size_t campaign)
{
    AUTO(loaded_free) struct loaded before = {0}, after = {0};
    for (const struct course *course = history->courses; course < history->courses + history->count;
         course++)
        for (struct turning *turning = course->turnings;
             turning < course->turnings + course->turning_count; turning++) {
            if (course->points[turning->point].campaign != campaign)
                continue;
            struct pair pair = {cell_at(history, &course->points[turning->previous], &before),
                                cell_at(history, &course->points[turning->point], &after)};
            if (!pair.before || !pair.after)
                return false;
            turning->differences =
                pairing_differences(&(struct pairing){.pairs = &pair, .count = 1});
        }
    return true;
}

bool history_find_changes(struct history *history, double threshold)
{
    history->threshold = threshold;
    for (size_t i = 0; i < history->count; i++)
        find_turnings(&history->courses[i], threshold, STEPS_RISK / (double)history->count);
    for (size_t i = 0; i < json_array_size(history->campaigns); i++)
        if (!find_differences(history, i))
            return false;
    return true;
}

const struct point *course_latest(const struct history *history, const struct course *course)
{
    const struct point *last = &course->points[course->count - 1];
    return last->campaign + 1 == json_array_size(history->campaigns) ? last : NULL;
}

bool course_broke(const struct history *history, const struct course *course)
{
    const struct point *latest = course_latest(history, course);
    return latest && isnan(latest->figure.value) &&
           (course->metric || strcmp(latest->status, "ok") != 0) &&
           strcmp(latest->status, "skipped") != 0;
}

/* A cell that fell behind its baseline only because the baseline gained is no worse than it was. */
static bool baseline_gained(const struct history *history, const struct course *course,
                            size_t campaign)
{
    const struct course *baseline =
        course->baseline == NO_BASELINE ? NULL : &history->courses[course->baseline];
    for (size_t i = 0; baseline && i < baseline->turning_count; i++)
        if (!baseline->turnings[i].is_worse &&
            baseline->points[baseline->turnings[i].point].campaign == campaign)
            return true;
    return false;
}

/* A later gain makes up for a fall if the level is back, as closely as the two are known. */
static bool is_made_up_for(const struct history *history, const struct turning *fall,
                           const struct turning *last)
{
    double left = (last->after - fall->before) / (fall->after - fall->before) * fall->share.value;
    double doubt =
        hypot(fall->share.high - fall->share.low, last->share.high - last->share.low) / 2;
    return fall != last &&
           !(left * fall->share.value > 0 && fabs(left) > fmax(history->threshold, doubt));
}

const struct turning *course_regression(const struct history *history, const struct course *course)
{
    if (!course->turning_count || !course_latest(history, course))
        return NULL;
    const struct turning *last = &course->turnings[course->turning_count - 1];
    for (size_t i = course->turning_count; i--;) {
        const struct turning *fall = &course->turnings[i];
        if (fall->is_worse && !is_made_up_for(history, fall, last) &&
            !baseline_gained(history, course, course->points[fall->point].campaign))
            return fall;
    }
    return NULL;
}

bool course_regressed(const struct history *history, const struct course *course)
{
    return course_broke(history, course) || course_regression(history, course);
}

bool history_regressed(const struct history *history)
{
    for (size_t i = 0; i < history->count; i++)
        if (course_regressed(history, &history->courses[i]))
            return true;
    return false;
}
