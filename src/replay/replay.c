#include "replay.h"

#include <fcntl.h>
#include <math.h>
#include <string.h>

#include "common/memory.h"
#include "input/large.h"
#include "input/note.h"
#include "input/once.h"
#include "packet/recording.h"

struct loading {
    const struct replay_request *request;
    struct replay replay;
    struct spool recording;
};

static bool read_stream(FILE *stream, void *context)
{
    struct loading *loading = context;
    return replay_read(stream, loading->request, &loading->replay, &loading->recording);
}

static void *load(const void *context)
{
    struct loading loading = {.request = context};
    struct replay *replay = &loading.replay;
    bool loaded = input_read_large(loading.request->path, read_stream, &loading) &&
                  spool_keep(&loading.recording, &replay->recording);
    if (loaded && loading.recording.file)
        replay->file = MAX(0, fcntl(fileno(loading.recording.file), F_DUPFD_CLOEXEC, 1));
    spool_free(&loading.recording);
    if (loaded)
        return memcpy(allocate(1, sizeof *replay), replay, sizeof *replay);
    json_decref(replay->counts);
    return NULL;
}

const struct replay *replay_load(const struct replay_request *request)
{
    return once(load, request, "replay %d %d %u %s", request->space.family, request->space.folded,
                request->frame_bytes_max, request->path);
}

uint64_t replay_packets_within(const struct replay *replay, double span_ns)
{
    const double period_ns = recording_period_ns(replay->last_ns, replay->packets);
    const double rounds = floor(span_ns / period_ns), rest_ns = span_ns - rounds * period_ns;
    const char *next = replay->recording.data;
    size_t count = rest_ns > (double)replay->last_ns ? replay->packets : 0;
    for (uint64_t time_ns = 0; count < replay->packets; count++) {
        struct recorded_packet packet;
        memcpy(&packet, next, sizeof packet);
        time_ns += packet.gap_ns;
        if ((double)time_ns >= rest_ns)
            break;
        next += recorded_bytes(packet.length);
    }
    return (uint64_t)rounds * replay->packets + count;
}

char *replay_note(const struct replay *replay, const char *path)
{
    static const struct {
        const char *member, *words;
    } changes[] = {
        {"not_ip", "left out as not IP"},
        {"other_family", "left out as of the other family"},
        {"not_unicast", "left out as not unicast"},
        {"martian", "left out as martians or inside the lab's links"},
        {"hop_limit", "left out for a TTL below 2"},
        {"options", "left out for IP options or a routing header"},
        {"too_long", "left out as too long for the ports"},
        {"malformed", "left out as malformed"},
        {"segmented", "segmented as by TSO"},
        {"segments", "segments made of them"},
        {"padded", "filled with zeros past the snap length"},
        {"untagged", "sent without their VLAN tags"},
        {"unsigned", "sent with no room for a signature, so only counted"},
    };
    AUTO_FREE char *note = NULL;
    const json_t *left_out = json_object_get(replay->counts, "left_out");
    for (size_t i = 0; i < COUNT_OF(changes); i++)
        note_count(&note, changes[i].words,
                   (size_t)(json_get_count(replay->counts, changes[i].member) +
                            json_get_count(left_out, changes[i].member)));
    return note ? format_text("%s, of %jd frames: %s", path,
                              (intmax_t)json_get_count(replay->counts, "frames"), note)
                : NULL;
}
