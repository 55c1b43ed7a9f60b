#include "replaying.h"

#include <sys/param.h>

#include "common/memory.h"
#include "measure/destinations.h"

bool replay_resolve(struct cell *cell, const json_t *given)
{
    static const char *const decided[] = {"src",   "dst",   "hits",  "size",
                                          "proto", "flows", "sport", "dport"};
    if (!cell->replay)
        return true;
    for (size_t i = 0; i < COUNT_OF(decided); i++) {
        if (json_string_length(json_object_get(given, decided[i])))
            return fail("%s does not go with replay, whose frames are the capture's", decided[i]);
        json_object_set_new(cell->params, decided[i], json_string(""));
    }
    if (!cell->sends || cell->both_ways || cell->counts_instructions)
        return fail(
            "replay goes with a measure that sends frames, in one direction and with clock=time");
    const struct replay *replay = cell_replay(cell, cell->table.family);
    if (!replay)
        return false;
    if (!replay->bytes) {
        AUTO_FREE char *counts = json_dumps(replay->counts, 0);
        return fail("%s has no IPv%d frame that a router would forward: %s", cell->replay,
                    cell->table.family, counts);
    }
    struct shape *shape = &cell->traffic.shape;
    shape->frame_bytes = MAX(shape->frame_bytes, replay->largest_frame_bytes);
    shape->replayed_bytes = replay->mean_frame_bytes;
    return true;
}
