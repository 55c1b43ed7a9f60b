/* With fast free, a driver hands a batch of sent buffers to one pool without looking at them, so a
 * send queue must never see a second pool. Each worker then has a queue, or lane, for every pool.
 */
#pragma once

#include <stdbool.h>

/* Lane 0 is for neighbor replies. The rest suffice for four streams with three pools each. */
enum { LANES_PER_WORKER = 13 };

struct lanes {
    const void *pools[LANES_PER_WORKER];
};

/* The pool's lane, which is the next free one when it is first seen; 0 if none is left. */
static inline unsigned lanes_find(struct lanes *lanes, const void *pool)
{
    for (unsigned lane = 1; lane < LANES_PER_WORKER; lane++) {
        if (!lanes->pools[lane])
            lanes->pools[lane] = pool;
        if (lanes->pools[lane] == pool)
            return lane;
    }
    return 0;
}
