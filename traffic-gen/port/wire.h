/* When the frames that a NIC has been given will leave it, worked out from the link's speed. A
 * sender that fills the link needs frames in the send ring, to ride out an interrupt. With this it
 * can stamp each with the time at which it leaves, and end a burst when the last has left.
 * Times are ticks since the trial's start. All of a port's senders share one. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

enum { WIRE_EXTRA_BYTES = 24 }; /* that the port adds: the FCS, the preamble and the gap */

struct wire {
    double ticks_per_byte; /* 0 where the link has no speed */
    double ticks_per_s;
    unsigned ring_frames;
    _Atomic double first_at, busy_since; /* the first frame of all, and of those back to back */
    _Atomic double free_at;
};

void wire_reset(struct wire *wire, double link_bps, unsigned ring_frames, double ticks_per_s);

/* When a frame that is handed over now would leave. */
static inline double wire_next(const struct wire *wire, double now)
{
    double free_at = atomic_load_explicit(&wire->free_at, memory_order_relaxed);
    return free_at > now ? free_at : now;
}

/* How many frames that take `frame_ticks` each to hand over now, as a burst with one timestamp. A
 * sender that `fills` the link leaves room in the ring for those that keep a schedule. */
size_t wire_room(const struct wire *wire, double now, double frame_ticks, bool fills);

/* Enters frames that take `ticks` in all. Returns when the first leaves. */
double wire_occupy(struct wire *wire, double now, double ticks);
