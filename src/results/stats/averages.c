#include "averages.h"

#include <math.h>
#include <stdlib.h>

#include "common/memory.h"
#include "results/store/members.h"

/* A key with more is a sweep, and its averages would be a second table of the same. */
enum { VALUES_MAX = 8 };

static bool can_be_averaged(const struct finding *finding)
{
    return finding->metric && !finding->broke && !finding->before_is_bound &&
           !finding->after_is_bound;
}

/* In a plan that is no full product, two keys may change together. */
static bool differ_only_in(struct pair pair, const char *key, json_t *axes)
{
    const char *other;
    json_t *unused;
    json_object_foreach(axes, other, unused)
        if (strcmp(other, key) != 0 &&
            !member_is(pair.after->params, other, member_text(pair.before->params, other)))
            return false;
    return true;
}

static void intersect(struct estimate *common, double low, double high)
{
    common->low = fmax(common->low, low);
    common->high = fmin(common->high, high);
}

/* A baseline serves once, and only pairs with the first one's metric count. */
static void add_average(struct averages *averages, const struct comparison *comparison,
                        json_t *axes, const char *key, const char *value)
{
    AUTO_FREE struct pair *pairs = allocate(comparison->count, sizeof *pairs);
    struct average average = {0};
    struct finding *mean = &average.finding;
    struct estimate shares = {.low = NAN, .high = NAN}, costs = shares;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        if (!member_is(finding->pair.after->params, key, value) ||
            !differ_only_in(finding->pair, key, axes))
            continue;
        average.pairs++;
        bool fits = can_be_averaged(finding) && (!average.used || finding->metric == mean->metric);
        for (size_t j = 0; fits && j < average.used; j++)
            fits = pairs[j].before != finding->pair.before;
        if (!fits)
            continue;
        pairs[average.used++] = finding->pair;
        mean->metric = finding->metric;
        mean->may_be_drift |= finding->may_be_drift;
        struct estimate cost = finding_cost(finding);
        intersect(&shares, finding->change.low, finding->change.high);
        intersect(&costs, cost.low, cost.high);
    }
    if (average.used < 2)
        return;
    average.key = strdup(key);
    average.pairs_disagree = shares.low > shares.high && !(costs.low <= costs.high);
    mean->pair = pairs[0];
    mean->difference = pairs_difference(pairs, average.used, mean->metric);
    averages->items = reallocate(averages->items, averages->count + 1, sizeof *averages->items);
    averages->items[averages->count++] = average;
}

static void add_key(struct averages *averages, const struct campaign *part, json_t *axes,
                    const char *key)
{
    json_t *values = json_object_get(axes, key);
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    if (json_object_size(values) > VALUES_MAX || !key_is_worth_judging(key) ||
        !pair_along(&pairing, part, key) ||
        !comparison_make(&comparison, &pairing, NULL, DEFAULT_THRESHOLD))
        return;
    const char *value;
    json_t *unused;
    json_object_foreach(values, value, unused)
        add_average(averages, &comparison, axes, key, value);
}

struct averages averages_find(const struct result *cells, size_t count)
{
    const struct campaign part = {.cells = (struct result *)cells, .cell_count = count};
    struct averages averages = {0};
    json_auto_t *axes = results_axes(cells, count);
    axes_drop_implied(axes, cells, count);
    axes_prefer_labels(axes, count);
    const char *key;
    json_t *values;
    json_object_foreach(axes, key, values)
        if (json_object_size(axes) > 1)
            add_key(&averages, &part, axes, key);
    for (size_t i = 0; i < averages.count; i++) {
        struct finding *mean = &averages.items[i].finding;
        mean->criteria = (struct criteria){DEFAULT_THRESHOLD, averages.count};
        mean->change = change_judge(mean->difference, mean->metric, mean->criteria);
    }
    return averages;
}

void averages_free(struct averages *averages)
{
    for (size_t i = 0; i < averages->count; i++)
        free(averages->items[i].key);
    free(averages->items);
}
