#include "effect.h"

#include "common/memory.h"
#include "lab/paths.h"
#include "measure/measure.h"

static bool lists_key(const struct measure *measure, const char *name)
{
    for (const char *const *key = measure->keys; key && *key; key++)
        if (strcmp(*key, name) == 0)
            return true;
    return false;
}

static bool has_effect(const char *name, const struct cell *cell)
{
    const struct measure *measure = cell->measure;
    for (size_t i = 0; measures[i]; i++)
        if (lists_key(measures[i], name))
            return lists_key(measure, name);
    const struct {
        const char *names;
        bool matter;
    } conditions[] = {
        {" rate size proto direction capture shortcuts forward ", cell->sends},
        {" pattern ", cell->sends && (cell->traffic.rate.unit != RATE_MAX || measure->durations)},
        {" time_limit ", cell->precision > 0},
        {" xdp_mode ", cell->path->program || (cell->path_file && !cell->path->in_user_space)},
    };
    AUTO_FREE char *word = format_text(" %s ", name);
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (strstr(conditions[i].names, word))
            return conditions[i].matter;
    return true;
}

void keep_idle_keys(json_t *keys, const struct cell *cell)
{
    for (void *member = json_object_iter(keys); member;) {
        const char *name = json_object_iter_key(member);
        member = json_object_iter_next(keys, member);
        if (has_effect(name, cell))
            json_object_del(keys, name);
    }
}
