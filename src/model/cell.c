#include "cell.h"

#include <stdlib.h>

#include "common/memory.h"

enum { WIRE_OVERHEAD_BYTES = 20 }; /* the preamble and the gap between frames */

void cell_free(struct cell *cell)
{
    json_decref(cell->params);
    free(cell->boot_identity);
    free(cell->router_identity);
    free(cell->table_identity);
    free(cell->settings_identity);
    *cell = (struct cell){0};
}

json_t *cell_group(const struct cell *cell, const char *group)
{
    json_t *members = json_object(), *value;
    const char *name;
    size_t length = strlen(group);
    json_object_foreach(cell->params, name, value)
        if (strncmp(name, group, length) == 0 && name[length] == '.')
            json_object_set(members, name + length + 1, value);
    return members;
}

bool cell_set_link(struct cell *cell, double link_bps)
{
    struct rate *rates[] = {&cell->traffic.rate, &cell->flood.rate, &cell->min_rate};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(rates); i++)
        if (rates[i]->share > 0) { /* a rate counts both directions, and each has the whole link */
            rates[i]->value = rates[i]->share * link_bps * (cell->both_ways ? 2 : 1);
            any = true;
        }
    return any;
}

double rate_pps(struct rate rate, double frame_bytes)
{
    if (rate.unit == RATE_BPS)
        return rate.value / 8 / (frame_bytes + WIRE_OVERHEAD_BYTES);
    return rate.value;
}
