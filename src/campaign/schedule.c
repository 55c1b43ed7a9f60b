#include "schedule.h"

#include <stdlib.h>

#include "common/memory.h"

enum { SORT_KEYS = 8 };

static void sort_keys(const struct step *step, const struct cell_outline *cell,
                      int64_t keys[SORT_KEYS])
{
    int64_t way = step->repeat % 2 || cell->is_exact ? 1 : -1;
    keys[0] = cell->is_exact ? cell->boot + 1 : 0; /* one boot serves all of their repeats */
    keys[1] = cell->is_exact ? cell->router : 0;
    keys[2] = step->repeat;
    keys[3] = cell->reboots_in_place ? way * (cell->boot + 1) : 0;
    keys[4] = way * cell->baseline;
    keys[5] = way * cell->wave;
    keys[6] = way * cell->router;
    keys[7] = step->cell;
}

static int by_running_order(const void *left_step, const void *right_step, void *outlines)
{
    const struct step *left = left_step, *right = right_step;
    const struct cell_outline *cells = outlines;
    int64_t first[SORT_KEYS], second[SORT_KEYS];
    sort_keys(left, &cells[left->cell], first);
    sort_keys(right, &cells[right->cell], second);
    for (size_t i = 0; i < SORT_KEYS; i++)
        if (first[i] != second[i])
            return first[i] < second[i] ? -1 : 1;
    return 0;
}

void schedule_sort(struct schedule *schedule, const struct cell_outline *cells)
{
    qsort_r(schedule->steps, schedule->count, sizeof *schedule->steps, by_running_order,
            (void *)cells);
}

bool shard_has(struct shard shard, size_t cell, unsigned repeat, unsigned repeats)
{
    if (shard.count <= repeats)
        return (repeat - 1) % shard.count == shard.index;
    unsigned sharers = shard.count / repeats + (repeat <= shard.count % repeats);
    return shard.index % repeats == repeat - 1 &&
           (cell + repeat) % sharers == shard.index / repeats;
}

struct schedule schedule_make(const struct cell_outline *cells, size_t count, struct shard shard)
{
    size_t records = 0;
    for (size_t cell = 0; cell < count; cell++)
        records += cells[cell].repeats;
    struct schedule schedule = {.steps = allocate(records, sizeof *schedule.steps)};
    for (uint32_t cell = 0; cell < count; cell++)
        for (uint32_t repeat = 1; repeat <= cells[cell].repeats; repeat++)
            if (shard_has(shard, cell, repeat, cells[cell].repeats))
                schedule.steps[schedule.count++] = (struct step){cell, repeat};
    schedule_sort(&schedule, cells);
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->steps);
}

static bool may_join(const struct step *first, const struct step *step,
                     const struct cell_outline *cells)
{
    const struct cell_outline *opener = &cells[first->cell], *cell = &cells[step->cell];
    return !cell->is_exact && step->repeat == first->repeat && cell->baseline == opener->baseline &&
           cell->wave == opener->wave;
}

/* A lone guest, or a cabled DUT, keeps its boot from one group to the next. */
static double start_seconds(const struct schedule *schedule, size_t index, size_t routers,
                            const struct cell_outline *cells)
{
    const struct cell_outline *cell = &cells[schedule->steps[index].cell];
    const struct cell_outline *before = index ? &cells[schedule->steps[index - 1].cell] : NULL;
    if (before && cell->is_exact && cell->router == before->router)
        return 0;
    return cell->set_up_s + (routers || !before || cell->boot != before->boot ? cell->boot_s : 0);
}

struct group schedule_group(const struct schedule *schedule, size_t first,
                            const struct cell_outline *cells, double memory_bytes)
{
    struct group group = {.steps = &schedule->steps[first]};
    uint32_t baseline_index = cells[group.steps->cell].baseline;
    const struct cell_outline *baseline = &cells[baseline_index];
    double bytes = baseline->router_bytes; /* its place is kept for it */
    size_t routers = 0;
    group.adds_baseline = !baseline->is_exact;
    for (size_t i = first; i < schedule->count && group.count < GROUP_CELLS_MAX; i++) {
        const struct step *step = &schedule->steps[i];
        const struct cell_outline *cell = &cells[step->cell];
        bool is_new = !group.count || cell->router != cells[step[-1].cell].router;
        double more_bytes = is_new && cell->router != baseline->router ? cell->router_bytes : 0;
        if (group.count &&
            (!may_join(group.steps, step, cells) || (is_new && bytes + more_bytes > memory_bytes)))
            break;
        bytes += more_bytes;
        group.count++;
        group.adds_baseline &= step->cell != baseline_index && !cell->excludes_baseline &&
                               (bytes <= memory_bytes || cell->router == baseline->router);
        group.expected_s += cell->measure_s;
        if (is_new)
            group.expected_s += start_seconds(schedule, i, routers++, cells);
    }
    group.expected_s += group.adds_baseline ? baseline->measure_s : 0;
    return group;
}

double schedule_seconds(const struct schedule *schedule, const struct cell_outline *cells,
                        double memory_bytes)
{
    double seconds = 0;
    for (size_t first = 0; first < schedule->count;) {
        struct group group = schedule_group(schedule, first, cells, memory_bytes);
        seconds += group.expected_s;
        first += group.count;
    }
    return seconds;
}
