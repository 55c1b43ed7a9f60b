#include "departure.h"

#include <math.h>

#define FULL_SHARE 0.9999 /* of the link; no schedule can make up for a delay above this */
enum { MIX_FRAMES = 12, AVERAGED_FRAMES = 1024 };

static double mean_length(const struct frame_template *frame, size_t longest)
{
    double sum = 0;
    for (uint32_t number = 0; number < MIX_FRAMES; number++)
        sum += template_size(frame, number)->length;
    return sum / MIX_FRAMES + (double)(longest - frame->length);
}

struct departure departure_make(struct wire *wire, uint64_t base, size_t length,
                                const struct frame_template *frame, struct pace *pace)
{
    if (wire->ticks_per_byte == 0)
        return (struct departure){0};
    double mean = frame ? mean_length(frame, length) : (double)length;
    double frame_ticks = (mean + WIRE_EXTRA_BYTES) * wire->ticks_per_byte;
    if (frame && !pace->poisson &&
        pace->rate_pps / pace->turn_length * frame_ticks >= FULL_SHARE * wire->ticks_per_s)
        pace_back_to_back(pace);
    return (struct departure){wire, base, frame && !frame->mixed ? length : 0, frame_ticks, 0};
}

size_t departure_admit(const struct departure *departure, const struct pacer *pacer, size_t due,
                       uint64_t *now)
{
    double at = (double)(int64_t)(*now - departure->base);
    size_t room = wire_room(departure->wire, at, departure->frame_ticks, pacer->interval == 0);
    *now = departure->base + (uint64_t)(int64_t)wire_next(departure->wire, at);
    return pacer->interval == 0 && *now >= pacer->cutoff ? 0 : RTE_MIN(due, room);
}

double departure_ticks(const struct departure *departure, struct rte_mbuf *const *frames,
                       size_t count)
{
    size_t bytes = count * (departure->length + WIRE_EXTRA_BYTES);
    for (size_t i = 0; !departure->length && i < count; i++)
        bytes += frames[i]->data_len;
    return (double)bytes * departure->wire->ticks_per_byte;
}

void departure_enter(struct departure *departure, uint64_t now, size_t count, double ticks)
{
    if (!count)
        return;
    departure->last_leaves =
        wire_occupy(departure->wire, (double)(int64_t)(now - departure->base), ticks) + ticks;
    if (!departure->length)
        departure->frame_ticks +=
            (ticks - (double)count * departure->frame_ticks) / AVERAGED_FRAMES;
}

double departure_elapsed(const struct departure *departure, const struct pacer *pacer)
{
    if (departure->last_leaves == 0)
        return pacer_elapsed(pacer);
    /* Building the first frames of a burst is no part of it. */
    bool is_burst = pacer->interval == 0 && pacer->sent == pacer->pace.frames;
    double start = (double)(pacer->start - departure->base);
    double first = is_burst ? fmax(start, departure->wire->first_at) : start;
    /* Reports are in whole nanoseconds, and rounding down would beat the link. */
    double on_wire = departure->last_leaves - first + departure->wire->ticks_per_s / 2e9;
    return is_burst ? on_wire : fmax(on_wire, pacer_elapsed(pacer));
}
