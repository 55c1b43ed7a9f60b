#include "input_notes.h"

#include "common/memory.h"
#include "destinations.h"
#include "routes/listed.h"
#include "routes/summary.h"

static void add(json_t *notes, const char *note)
{
    if (note && *note)
        json_array_append_new(notes, json_text(note));
}

/* The prefixes that `src` or `dst` draws from. */
static void add_list(json_t *notes, const struct cell *cell, const char *list)
{
    struct table_request request = cell->table;
    request.name = list;
    if (list && !listed_literal_family(list) && strcmp(list, cell->table.name) != 0)
        add(notes, table_note(&request));
}

json_t *input_notes(const struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_auto_t *notes = json_array();
    add(notes, table_note(&cell->table));
    add_list(notes, cell, cell->traffic.source.list);
    add_list(notes, cell, cell->traffic.destination.list);
    add_list(notes, cell, cell->flood.source.list);
    add_list(notes, cell, cell->flood.destination.list);
    const struct replay *replay = cell->replay ? cell_replay(cell, cell->table.family) : NULL;
    AUTO_FREE char *replayed = replay ? replay_note(replay, cell->replay) : NULL;
    add(notes, replayed);
    if (cell->both_ways && cell->sends && !cell->measure->opens_connections)
        add(notes, "Rates are the sum of two directions, unless marked otherwise; each port "
                   "carries half.");
    if (cell->lab == &lab_nic)
        add(notes, "The NICs are modelled, and the tester's cores do their work too.");
    json_array_extend(notes, json_object_get(measurement->lab->dut_facts, "input_notes"));
    return json_array_size(notes) ? json_incref(notes) : NULL;
}
