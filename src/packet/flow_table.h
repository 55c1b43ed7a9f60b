/* Each flow's addresses and ports as they last came back, and the next hop that it came by. A flow
 * that changes either shows here, and replies are addressed from here. */
#pragma once

#include <stdbool.h>
#include <stdlib.h>

#include "bytes.h"
#include "template.h"

struct flow {
    uint32_t trial; /* in which this was written */
    uint32_t next_hop;
    uint32_t ports;
    uint32_t addresses[]; /* the source, then the destination */
};

/* Cores write to it with no lock. A NIC gives equal headers to one queue, so two cores meet at an
 * entry only if that flow has changed, and may then miscount its changes. */
struct flow_table {
    uint8_t *entries;
    uint32_t count, entry_bytes;
    uint32_t inverse;           /* of `count` */
    uint32_t trial, valid_from; /* an entry of an earlier trial is as good as empty */
    _Atomic bool in_use; /* frames that come back unchanged need no entry until one does not */
};

struct flow_changes {
    uint64_t retranslations, next_hop_changes;
};

/* Barrett's remainder without a division, for a divisor up to 2^31. */
ALWAYS_INLINE uint32_t remainder_by(uint32_t number, uint32_t inverse, uint32_t divisor)
{
    uint32_t rest = number - scale_to(number, inverse) * divisor, less = rest - divisor;
    return less < rest ? less : rest;
}

static inline uint32_t inverse_of(uint32_t divisor)
{
    return divisor ? UINT32_MAX / divisor : 0;
}

/* Begins a trial, which counts from 1. The table is all zeros, or has been used before. */
void flow_table_begin(struct flow_table *table, uint32_t flows, int family, uint32_t trial,
                      bool forgets, bool in_use);
void flow_table_free(struct flow_table *table);

ALWAYS_INLINE struct flow *flow_table_entry(const struct flow_table *table, uint32_t number)
{
    size_t index = remainder_by(number, table->inverse, table->count);
    return (struct flow *)(table->entries + index * table->entry_bytes);
}

/* The flow of frame `number`, or NULL if none of its frames has come. */
ALWAYS_INLINE const struct flow *flow_table_find(const struct flow_table *table, uint32_t number)
{
    const struct flow *flow = flow_table_entry(table, number);
    return flow->trial >= table->valid_from ? flow : NULL;
}

/* Enters `count` good frames. Each is compared with the last one of its flow, in any trial. */
void flow_table_enter(const struct flow_table *table, const struct frame_template *frame,
                      const uint32_t *numbers, const uint8_t *const *frames,
                      const uint8_t *next_hops, size_t count, struct flow_changes *changes);
