#include "replaying.h"

#include <math.h>
#include <sys/param.h>

#include "common/memory.h"
#include "keys.h"
#include "measure/destinations.h"
#include "packet/recording.h"
#include "values.h"

#define PASS_NS_MIN 1e6 /* the shortest duration */

/* Clears keys whose values the capture decides. `names` ends with NULL. */
static bool clear_keys(struct cell *cell, const json_t *given, const char *const *names,
                       const char *why)
{
    for (; *names; names++) {
        if (json_string_length(json_object_get(given, *names)))
            return fail("%s does not go with %s", *names, why);
        json_object_set_new(cell->params, *names, json_string(""));
    }
    return true;
}

/* The rate is the mean over the duration, which by default is one pass. */
static bool take_timing(struct cell *cell, const json_t *given, const struct replay *replay)
{
    const double speed = cell->replay_speed;
    if (!clear_keys(cell, given, (const char *[]){"rate", "pattern", NULL},
                    "replay_speed, which takes the capture's own times"))
        return false;
    if (strcmp(cell->measure->name, "load") != 0 || cell->tester_cores.count > 1)
        return fail("replay_speed goes with measure=load and one tester core");
    if (!replay->last_ns)
        return fail("replay_speed: the packets of %s all have one time; give a rate", cell->replay);
    uint64_t frames = replay->packets;
    double pass_ns = recording_period_ns(replay->last_ns, replay->packets) / speed;
    if (json_string_length(json_object_get(given, "duration")) || pass_ns < PASS_NS_MIN) {
        frames = replay_packets_within(replay, (double)cell->duration_ns * speed);
    } else {
        AUTO_FREE char *pass = format_text("%.6fs", ceil(pass_ns / 1e3) / 1e6);
        json_object_set_new(cell->params, "duration", json_string(pass));
        if (!key_apply("duration", pass, cell))
            return fail("replay_speed: one pass of %s takes more than 24h; give a duration",
                        cell->replay);
    }
    cell->traffic.rate =
        (struct rate){RATE_PPS, (double)frames * 1e9 / (double)cell->duration_ns, 0};
    return cell->traffic.rate.value <= RATE_PPS_MAX ||
           fail("replay_speed=%g would send %s at more than 10 Gpps", speed, cell->replay);
}

bool replay_resolve(struct cell *cell, const json_t *given)
{
    static const char *const decided[] = {"src",   "dst",   "hits",  "size", "proto",
                                          "flows", "sport", "dport", NULL};
    const bool is_timed = cell->replay_speed > 0;
    if (!cell->replay)
        return !is_timed || fail("replay_speed needs replay=FILE");
    if (!clear_keys(cell, given, decided, "replay, whose frames are the capture's"))
        return false;
    if (!cell->sends || cell->both_ways || cell->counts_instructions)
        return fail(
            "replay goes with a measure that sends frames, in one direction and with clock=time");
    const struct replay *replay = cell_replay(cell, cell->table.family);
    if (!replay)
        return false;
    if (!replay->packets) {
        AUTO_FREE char *counts = json_dumps(replay->counts, 0);
        return fail("%s has no IPv%d frame that a router would forward: %s", cell->replay,
                    cell->table.family, counts);
    }
    struct shape *shape = &cell->traffic.shape;
    shape->frame_bytes = MAX(shape->frame_bytes, replay->largest_frame_bytes);
    shape->replayed_bytes = replay->mean_frame_bytes;
    return !is_timed || take_timing(cell, given, replay);
}
