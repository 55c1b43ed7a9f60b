#include "function_counts.h"

#include <stdlib.h>

#include "common/memory.h"
#include "results/store/members.h"

static int largest_first(const void *left, const void *right, void *member)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    double more = fabs(json_get_number(b, member)) - fabs(json_get_number(a, member));
    return more != 0 ? (more > 0) - (more < 0)
                     : strcmp(member_text(a, "symbol"), member_text(b, "symbol"));
}

void functions_sort(json_t *functions, const char *member)
{
    size_t count = json_array_size(functions);
    AUTO_FREE json_t **items = allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        items[i] = json_incref(json_array_get(functions, i));
    qsort_r(items, count, sizeof(void *), largest_first, (void *)member);
    for (size_t i = 0; i < count; i++)
        json_array_set_new(functions, i, items[i]);
}

json_t *symbol_means(const struct result *cell, const char *path, const char *member)
{
    json_t *counts = json_object(), *record, *entry;
    size_t repeat, i;
    json_array_foreach(cell->ok, repeat, record)
        json_array_foreach(member_at(record, path), i, entry) {
            const char *symbol = member_text(entry, "symbol");
            double part = json_number_value(json_object_get(entry, member)) /
                          (double)json_array_size(cell->ok);
            json_object_set_new(
                counts, symbol,
                json_real(part + json_number_value(json_object_get(counts, symbol))));
        }
    return counts;
}

json_t *pair_function_changes(struct pair pair)
{
    json_auto_t *before = symbol_means(pair.before, "metrics.profile.functions", "instructions");
    json_auto_t *after = symbol_means(pair.after, "metrics.profile.functions", "instructions");
    if (!json_object_size(before) || !json_object_size(after))
        return NULL;
    json_auto_t *either = json_copy(before);
    json_object_update(either, after);
    json_t *changes = json_array(), *unused;
    const char *symbol;
    json_object_foreach(either, symbol, unused) {
        double change = function_count_round(json_number_value(json_object_get(after, symbol)) -
                                             json_number_value(json_object_get(before, symbol)));
        if (change == 0)
            continue;
        json_array_append_new(
            changes, json_pack("{s:s, s:o, s:o, s:o}", "symbol", symbol, "baseline",
                               json_measured(function_count_round(json_get_number(before, symbol))),
                               "candidate",
                               json_measured(function_count_round(json_get_number(after, symbol))),
                               "change", json_measured(change)));
    }
    functions_sort(changes, "change");
    return changes;
}
