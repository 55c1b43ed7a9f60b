/* Holds buffers back that still contain a packet of a capture, so that sending that packet again
 * takes no copy.
 *
 * A buffer's label is the place, in a cycle of frames, of the packet that it contains. The stock
 * trades each buffer that has come from the pool for one with the label that is wanted. So it never
 * sees a buffer that a port still has, and never waits for one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "packet/vector.h"

enum { STOCK_PLACES_MAX = 1024 };
#define STOCK_NO_LABEL UINT32_MAX

/* It always holds `places` buffers, in `labelled` or `spares`. All zeros is a stock of none. */
struct stock {
    uint32_t places; /* frame N has place N % places */
    size_t label_at; /* the offset of 32 bits in each buffer that nothing else writes */
    size_t spare_count;
    void *labelled[STOCK_PLACES_MAX]; /* by place, or NULL */
    void *spares[STOCK_PLACES_MAX + BATCH];
};

/* The places for a capture of that many packets: whole rounds of it, and no fewer than a burst has
 * frames. 0 if it is too long to be kept. */
uint32_t stock_places(uint32_t packets);

/* Starts a stock with `places` buffers. These and all that it will be given have STOCK_NO_LABEL, or
 * a label from this stock. */
void stock_fill(struct stock *stock, uint32_t places, size_t label_at, void *const *buffers);
/* Hands all its buffers out, and returns their count. */
size_t stock_empty(struct stock *stock, void *buffers[STOCK_PLACES_MAX]);

/* Replaces `buffers` by those for the frames from number `first`. Returns how many of them lack
 * their packet, which the caller must now copy in, and puts their indexes into `lacking`. */
size_t stock_trade(struct stock *stock, uint32_t first, void **buffers, size_t count,
                   uint32_t *lacking);
