#include "averages.h"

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

/* A baseline serves once, and only pairs with the first one's metric count. */
static void add_average(struct averages *averages, const struct comparison *comparison,
                        const char *key, const char *value)
{
    AUTO_FREE struct pair *pairs = allocate(comparison->count, sizeof *pairs);
    struct average average = {0};
    struct finding *mean = &average.finding;
    for (size_t i = 0; i < comparison->count; i++) {
        const struct finding *finding = &comparison->findings[i];
        if (!member_is(finding->pair.after->params, key, value))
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
    }
    if (average.used < 2)
        return;
    average.key = strdup(key);
    mean->pair = pairs[0];
    mean->difference = pairs_difference(pairs, average.used, mean->metric);
    averages->items = reallocate(averages->items, averages->count + 1, sizeof *averages->items);
    averages->items[averages->count++] = average;
}

static void add_key(struct averages *averages, const struct campaign *part, const char *key,
                    json_t *values)
{
    AUTO(pairing_free) struct pairing pairing = {0};
    AUTO(comparison_free) struct comparison comparison = {0};
    if (json_object_size(values) > VALUES_MAX || !key_is_worth_judging(key) ||
        !pair_along(&pairing, part, key) ||
        !comparison_make(&comparison, &pairing, NULL, DEFAULT_THRESHOLD))
        return;
    const char *value;
    json_t *unused;
    json_object_foreach(values, value, unused)
        add_average(averages, &comparison, key, value);
}

struct averages averages_find(const struct result *cells, size_t count)
{
    const struct campaign part = {.cells = (struct result *)cells, .cell_count = count};
    struct averages averages = {0};
    json_auto_t *axes = results_axes(cells, count);
    axes_drop_implied(axes, cells, count);
    const char *key;
    json_t *values;
    json_object_foreach(axes, key, values)
        if (json_object_size(axes) > 1)
            add_key(&averages, &part, key, values);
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
