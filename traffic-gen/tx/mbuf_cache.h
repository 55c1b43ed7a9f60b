/* Holds buffers back that still contain a packet of a capture, so that sending that packet again
 * takes no copy.
 *
 * A buffer's tag is the slot, in a cycle of frames, of the packet that it contains. The cache
 * exchanges each buffer that has come from the pool for one with the tag that is wanted. So it
 * never sees a buffer that a port still has, and never waits for one. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "packet/vector.h"

enum { MBUF_CACHE_SLOTS_MAX = 1024 };
#define MBUF_CACHE_NO_TAG UINT32_MAX

/* It always holds `slots` buffers, in `tagged` or `spares`. All zeros is a cache of none. */
struct mbuf_cache {
    uint32_t slots; /* frame N has slot N % slots */
    size_t tag_at;  /* the offset of 32 bits in each buffer that nothing else writes */
    size_t spare_count;
    void *tagged[MBUF_CACHE_SLOTS_MAX]; /* by slot, or NULL */
    void *spares[MBUF_CACHE_SLOTS_MAX + BATCH];
};

/* The slots for a capture of that many packets: whole rounds of it, and no fewer than a burst has
 * frames. 0 if it is too long to be kept. */
uint32_t mbuf_cache_slots(uint32_t packets);

/* Starts a cache with `slots` buffers. These and all that it will be given have MBUF_CACHE_NO_TAG,
 * or a tag from this cache. */
void mbuf_cache_fill(struct mbuf_cache *cache, uint32_t slots, size_t tag_at, void *const *buffers);
/* Hands all its buffers out, and returns their count. */
size_t mbuf_cache_flush(struct mbuf_cache *cache, void *buffers[MBUF_CACHE_SLOTS_MAX]);

/* Replaces `buffers` by those for the frames from number `first`. Returns how many of them lack
 * their packet, which the caller must now copy in, and puts their indexes into `misses`. */
size_t mbuf_cache_exchange(struct mbuf_cache *cache, uint32_t first, void **buffers, size_t count,
                           uint32_t *misses);
