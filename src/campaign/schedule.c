#include "schedule.h"

#include <stdlib.h>

#include "common/memory.h"

static int compare(unsigned left, unsigned right)
{
    return (left > right) - (left < right);
}

/* All cheap routers of one boot form group 0. */
static unsigned group_of(const struct cell_outline *cell)
{
    return cell->costly ? cell->router + 1 : 0;
}

static int by_running_order(const void *left_step, const void *right_step, void *cells)
{
    const struct step *left = left_step, *right = right_step;
    const struct cell_outline *first = (struct cell_outline *)cells + left->cell;
    const struct cell_outline *second = (struct cell_outline *)cells + right->cell;
    int orders[] = {compare(first->boot, second->boot), compare(group_of(first), group_of(second)),
                    compare(left->repeat, right->repeat), compare(left->cell, right->cell)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return 0;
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
                schedule.steps[schedule.count++] = (struct step){.cell = cell, .repeat = repeat};
    qsort_r(schedule.steps, schedule.count, sizeof *schedule.steps, by_running_order,
            (void *)cells);
    for (size_t i = 0; i < schedule.count; i++) {
        const struct cell_outline *cell = &cells[schedule.steps[i].cell];
        bool restarts =
            !i || cell->always_restarts || cell->router != cells[schedule.steps[i - 1].cell].router;
        bool boots = !i || cell->boot != cells[schedule.steps[i - 1].cell].boot;
        schedule.steps[i].expected_s =
            (float)(cell->measure_s + (boots ? cell->boot_s : 0) + (restarts ? cell->set_up_s : 0));
    }
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    free(schedule->steps);
}

double schedule_seconds(const struct schedule *schedule)
{
    double seconds = 0;
    for (size_t i = 0; i < schedule->count; i++)
        seconds += schedule->steps[i].expected_s;
    return seconds;
}
