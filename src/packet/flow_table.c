#include "flow_table.h"

#include "common/memory.h"
#include "prefix.h"

void flow_table_begin(struct flow_table *table, uint32_t flows, int family, uint32_t trial,
                      bool forgets, bool in_use)
{
    uint32_t entry_bytes = (uint32_t)sizeof(struct flow) + 2 * family_bits(family) / 8;
    if (table->count != flows || table->entry_bytes != entry_bytes) {
        flow_table_free(table);
        *table = (struct flow_table){allocate(flows, entry_bytes), flows, entry_bytes,
                                     inverse_of(flows), .valid_from = trial};
    }
    table->trial = trial;
    table->valid_from = forgets ? trial : table->valid_from;
    table->in_use = in_use;
}

void flow_table_free(struct flow_table *table)
{
    free(table->entries);
    *table = (struct flow_table){0};
}

ALWAYS_INLINE void enter(const struct flow_table *table, struct flow *flow,
                         const uint8_t *addresses, const size_t address_bytes, uint32_t ports,
                         uint8_t next_hop, struct flow_changes *changes)
{
    if (flow->trial >= table->valid_from) {
        bool retranslated =
            flow->ports != ports || memcmp(flow->addresses, addresses, address_bytes) != 0;
        if (!retranslated && flow->next_hop == next_hop)
            return;
        changes->retranslations += retranslated;
        changes->next_hop_changes += flow->next_hop != next_hop;
    }
    flow->trial = table->trial;
    flow->next_hop = next_hop;
    flow->ports = ports;
    memcpy(flow->addresses, addresses, address_bytes);
}

void flow_table_enter(const struct flow_table *table, const struct frame_template *frame,
                      const uint32_t *numbers, const uint8_t *const *frames,
                      const uint8_t *next_hops, size_t count, struct flow_changes *changes)
{
    const struct flow_table own = *table;
    const size_t source_at = frame->source_at, ports_at = frame->ports_at;
    const bool ipv4 = frame->family == 4;
    for (size_t i = 0; i < count; i++) {
        struct flow *flow = flow_table_entry(&own, numbers[i]);
        uint32_t ports = load32(frames[i] + ports_at);
        if (ipv4)
            enter(&own, flow, frames[i] + source_at, 8, ports, next_hops[i], changes);
        else
            enter(&own, flow, frames[i] + source_at, 32, ports, next_hops[i], changes);
    }
}
