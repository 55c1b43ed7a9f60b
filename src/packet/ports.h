/* Draws a frame's ports, as a pure function of the seed and its number or its flow's. */
#pragma once

#include "shape.h"
#include "vector.h"

struct port_sampler {
    struct port_range source, destination;
    bool by_flow, given;
    uint32_t key;
};

/* With the defaults where the shape has none: RFC 2544's pair, or for flows as many as they need.
 */
struct port_sampler ports_make(const struct shape *shape, uint64_t seed);

static inline uint64_t ports_pairs(const struct port_sampler *ports)
{
    return (uint64_t)ports->source.count * ports->destination.count;
}

/* Gives both ports as a header has them, for whole vectors. No two flows get the same pair before
 * all pairs are used. */
void ports_draw(const struct port_sampler *sampler, const uint32_t *draws, size_t count,
                uint32_t *restrict out);
