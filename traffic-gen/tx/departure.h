/* A stream's use of a link that has a speed: when its frames leave, and how many may be queued. */
#pragma once

#include <rte_mbuf.h>

#include "pacer.h"
#include "packet/template.h"
#include "port/wire.h"

/* Times are ticks. */
struct departure {
    struct wire *wire;  /* NULL where the link has no speed */
    uint64_t base;      /* the trial's start */
    size_t length;      /* of each frame, or 0 if they differ */
    double frame_ticks; /* on average */
    double last_leaves; /* since the base */
};

/* `length` is that of the longest frame; `frame` is NULL for a capture's. Frames that are due at
 * the link's own rate go back to back, so `pace` may lose its schedule. */
struct departure departure_make(struct wire *wire, uint64_t base, size_t length,
                                const struct frame_template *frame, struct pace *pace);

/* How many of the frames that are due may go. `now` becomes the time at which they will leave. */
size_t departure_admit(const struct departure *departure, const struct pacer *pacer, size_t due,
                       uint64_t *now);
/* Of frames that are still ours. */
double departure_ticks(const struct departure *departure, struct rte_mbuf *const *frames,
                       size_t count);
/* Notes that the port took `count` frames at `now`, which last `ticks`. */
void departure_enter(struct departure *departure, uint64_t now, size_t count, double ticks);

/* The stream lasts until its last frame has left. */
double departure_elapsed(const struct departure *departure, const struct pacer *pacer);
