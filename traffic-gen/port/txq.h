/* With fast free, a driver hands a batch of sent buffers to one pool without looking at them, so a
 * send queue must never see a second pool. Each worker then has a TX queue for every pool.
 */
#pragma once

#include <stdbool.h>

/* Queue 0 is for neighbor replies. The rest suffice for four streams with three pools each. */
enum { TXQS_PER_WORKER = 13 };

struct txqs {
    const void *pools[TXQS_PER_WORKER];
};

/* The pool's queue, which is the next free one when it is first seen; 0 if none is left. */
static inline unsigned txqs_find(struct txqs *txqs, const void *pool)
{
    for (unsigned queue = 1; queue < TXQS_PER_WORKER; queue++) {
        if (!txqs->pools[queue])
            txqs->pools[queue] = pool;
        if (txqs->pools[queue] == pool)
            return queue;
    }
    return 0;
}
