#include "cell.h"

#include <stdlib.h>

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

double rate_pps(struct rate rate, double frame_bytes)
{
    if (rate.unit == RATE_BPS)
        return rate.value / 8 / (frame_bytes + WIRE_OVERHEAD_BYTES);
    return rate.value;
}
