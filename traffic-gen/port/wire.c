#include "wire.h"

#define BURST_S 4e-6       /* the most that a frame leaves after its burst's timestamp */
#define BACKLOG_S_MAX 1e-3 /* which a trial's end must wait for */
/* A NIC's clock may differ from ours by Ethernet's 100 ppm, and the error would add up. So after
 * each spell the ring is left to run empty, and the link to idle for that share of it. */
#define SPELL_S 10e-3
#define IDLE_S 1e-6
enum { BURST_FRAMES_MIN = 4, RING_SPARE_FRAMES = 192 }; /* a burst, and those not yet freed */

void wire_reset(struct wire *wire, double link_bps, unsigned ring_frames, double ticks_per_s)
{
    *wire = (struct wire){.ticks_per_byte = link_bps > 0 ? 8 * ticks_per_s / link_bps : 0,
                          .ticks_per_s = ticks_per_s,
                          .ring_frames = ring_frames};
}

size_t wire_room(const struct wire *wire, double now, double frame_ticks, bool fills)
{
    const double second = wire->ticks_per_s, free_at = wire->free_at, backlog = free_at - now;
    bool must_idle = free_at - wire->busy_since >= SPELL_S * second && backlog > -IDLE_S * second;
    if (must_idle && (fills || backlog <= 0))
        return 0;
    double ring_ticks = ((double)wire->ring_frames - RING_SPARE_FRAMES) * frame_ticks;
    if (fills && backlog > 0 && (backlog > ring_ticks || backlog > BACKLOG_S_MAX * second))
        return 0;
    size_t frames = (size_t)(BURST_S * second / frame_ticks);
    return frames > BURST_FRAMES_MIN ? frames : BURST_FRAMES_MIN;
}

double wire_occupy(struct wire *wire, double now, double ticks)
{
    double before = wire->free_at, start;
    do
        start = before > now ? before : now;
    while (!atomic_compare_exchange_weak(&wire->free_at, &before, start + ticks));
    if (before == 0)
        wire->first_at = start;
    if (before == 0 || start - before >= IDLE_S * wire->ticks_per_s)
        atomic_store_explicit(&wire->busy_since, start, memory_order_relaxed);
    return start;
}
