#include "ports.h"

#include <endian.h>

#include "common/random.h"

enum {
    SOURCE_PORT = 0xc020, /* both as in RFC 2544, appendix C.2.6.4 */
    ECHO_PORT = 7,
    FLOW_PORT_BITS = 15,
    FLOW_PORTS = 1 << FLOW_PORT_BITS,
    FLOW_DESTINATION_PORTS = 512,
};
#define LARGE_PRIME 2654435761U

struct port_sampler ports_make(const struct shape *shape, uint64_t seed)
{
    struct port_sampler ports = {shape->source_ports, shape->destination_ports, shape->flows,
                                 shape->source_ports.count || shape->destination_ports.count,
                                 (uint32_t)(random_next(&seed) >> 32)};
    if (!ports.source.count)
        ports.source = shape->flows ? (struct port_range){FLOW_PORTS, FLOW_PORTS}
                                    : (struct port_range){SOURCE_PORT, 1};
    if (!ports.destination.count)
        ports.destination = (struct port_range){
            ECHO_PORT, shape->flows && !ports.given ? FLOW_DESTINATION_PORTS : 1};
    return ports;
}

ALWAYS_INLINE uint32_t pair(struct port_sampler ports, uint32_t source, uint32_t destination)
{
    return htobe32((ports.source.first + source) << 16 | (ports.destination.first + destination));
}

/* A prime step visits each source port once in a round, and each round moves all destinations on.
 */
ALWAYS_INLINE uint32_t enumerate(struct port_sampler ports, uint32_t step, uint32_t flow)
{
    uint32_t round = flow / ports.source.count, index = flow % ports.source.count;
    return pair(ports, index * step % ports.source.count,
                ((scramble(index + ports.key) >> 16) + round) % ports.destination.count);
}

FOR_EACH_CPU void ports_draw(const struct port_sampler *sampler, const uint32_t *draws,
                             size_t count, uint32_t *restrict out)
{
    const struct port_sampler ports = *sampler;
    const size_t lanes = whole_lanes(count);
    if (!ports.by_flow)
        for (size_t i = 0; i < lanes; i++) {
            uint32_t key = draws[i] + ports.key;
            out[i] = pair(ports, scale_to(scramble(key), ports.source.count),
                          scale_to(scramble(~key), ports.destination.count));
        }
    else if (!ports.given)
        for (size_t i = 0; i < lanes; i++)
            out[i] = pair(ports, draws[i] % FLOW_PORTS, draws[i] / FLOW_PORTS);
    else
        for (size_t i = 0, step = LARGE_PRIME % ports.source.count; i < lanes; i++)
            out[i] = enumerate(ports, (uint32_t)step, draws[i]);
}
