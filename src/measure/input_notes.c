#include "input_notes.h"

#include "common/memory.h"
#include "destinations.h"
#include "routes/summary.h"

static void add(json_t *notes, const char *note)
{
    if (note && *note)
        json_array_append_new(notes, json_text(note));
}

json_t *input_notes(const struct measurement *measurement)
{
    const struct cell *cell = measurement->cell;
    json_auto_t *notes = json_array();
    add(notes, table_note(&cell->table));
    const struct replay *replay = cell->replay ? cell_replay(cell, cell->table.family) : NULL;
    AUTO_FREE char *replayed = replay ? replay_note(replay, cell->replay) : NULL;
    add(notes, replayed);
    json_array_extend(notes, json_object_get(measurement->lab->dut_facts, "input_notes"));
    return json_array_size(notes) ? json_incref(notes) : NULL;
}
