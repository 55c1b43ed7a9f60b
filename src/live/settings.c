#include "settings.h"

#include <math.h>

#include "common/memory.h"
#include "measure/destinations.h"
#include "plan/keys.h"
#include "results/store/members.h"

static void set_key(json_t *grid, const char *name, const char *value)
{
    json_object_set_new(grid, name, json_pack("[s]", value));
}

static bool is_floods(const char *name)
{
    return strncmp(name, "flood.", strlen("flood.")) == 0;
}

/* The time is the run's to keep, so the cell gets one that suits every measure. */
static bool resolve(json_t *grid, bool floods, struct cell *cell)
{
    json_auto_t *own = json_object(), *grids = json_pack("[O]", own);
    const char *name;
    json_t *values;
    json_object_foreach(grid, name, values)
        if (floods || !is_floods(name))
            json_object_set(own, name, values);
    set_key(own, "measure", floods ? "flood" : "load");
    set_key(own, "duration", "1s");
    set_key(own, "repeats", "1");
    return plan_cell(&(struct plan){.grids = grids, .cell_count = 1}, 0, cell);
}

static bool check_plan(const struct plan *plan, const struct cell *cell)
{
    static const char *const unused[] = {"repeats", "precision", "capture", "profile",
                                         "clock",   "shortcuts", "egress"};
    const json_t *grid = json_array_get(plan->grids, 0);
    for (size_t i = 0; i < COUNT_OF(unused); i++)
        if (json_object_get(grid, unused[i]))
            return fail("%s goes with fwdlab run only", unused[i]);
    if (json_object_get(grid, "measure") && !cell->measure->floods &&
        strcmp(cell->measure->name, "load") != 0)
        return fail("measure=%s goes with fwdlab run only; fwdlab live sends a load or a flood",
                    cell->measure->name);
    return cell->lab->capabilities & CAN_KEEP_TIME ||
           fail("lab=%s sends nothing in real time, so there is nothing to watch",
                member_text(cell->params, "lab"));
}

bool settings_make(struct settings *settings, const struct plan *plan)
{
    AUTO(cell_free) struct cell planned = {0};
    *settings = (struct settings){.grid = json_copy(json_array_get(plan->grids, 0))};
    if (plan->cell_count != 1)
        return fail("fwdlab live takes one value for each key, and these make %zu cells",
                    plan->cell_count);
    if (!plan_cell(plan, 0, &planned) || !check_plan(plan, &planned))
        return false;
    settings->floods = planned.measure->floods;
    settings->limit_ns =
        json_object_get(settings->grid, "duration") ? planned.duration_ns : planned.time_limit_ns;
    if (json_object_get(settings->grid, "time_limit") && planned.time_limit_ns < settings->limit_ns)
        settings->limit_ns = planned.time_limit_ns;
    if (settings->limit_ns < SECOND_NS)
        return fail("fwdlab live shows whole seconds; give it 1s or more");
    if (!resolve(settings->grid, settings->floods, &settings->cell))
        return false;
    set_key(settings->grid, "rate",
            member_text(settings->cell.params, "rate")); /* a flood keeps it */
    settings->mtu = lab_mtu(&settings->cell);
    return true;
}

void settings_free(struct settings *settings)
{
    json_decref(settings->grid);
    cell_free(&settings->cell);
}

static bool fits_router(const struct settings *settings, struct cell *cell)
{
    const struct cell *old = &settings->cell;
    if (lab_mtu(cell) > settings->mtu)
        return fail("the links have an MTU of %d; start fwdlab live with the largest size",
                    settings->mtu);
    if (lab_mtu(cell) == lab_mtu(old) && strcmp(cell->router_identity, old->router_identity) != 0)
        return fail("that takes another router; start fwdlab live with it");
    if (cell_set_link(cell, settings->link_bps) && settings->link_bps == 0)
        return fail("the links have no speed that a rate could be a share of");
    struct lab lab = {.link_bps = settings->link_bps};
    double link_pps = measurement_link_pps(&(struct measurement){.lab = &lab, .cell = cell});
    return (cell_rate_pps(cell) <= ceil(link_pps) ||
            fail("the link carries only %.0f pps", link_pps)) &&
           destinations_check(cell);
}

static bool adopt(struct settings *settings, json_t *grid, bool floods)
{
    AUTO(cell_free) struct cell cell = {0};
    if (!resolve(grid, floods, &cell) || !fits_router(settings, &cell))
        return false;
    struct cell old = settings->cell;
    settings->cell = cell;
    cell = old;
    json_object_update(settings->grid, grid);
    settings->floods = floods;
    return true;
}

bool settings_set(struct settings *settings, const char *name, const char *value)
{
    const struct key *key = key_find(name);
    if (!key)
        return false;
    if (!key_describes_traffic(key) && !is_floods(name))
        return fail("%s cannot change in mid-run; start fwdlab live with it", name);
    json_auto_t *grid = json_copy(settings->grid);
    json_object_del(grid, name);
    return grid_add(grid, name, value) &&
           adopt(settings, grid, settings->floods || is_floods(name));
}

bool settings_flood(struct settings *settings, bool floods)
{
    json_auto_t *grid = json_copy(settings->grid);
    return adopt(settings, grid, floods);
}

bool settings_fit_link(struct settings *settings, double link_bps)
{
    settings->link_bps = link_bps;
    return fits_router(settings, &settings->cell);
}
