/* Sets a stamper up; stamp.c has its work for each frame. */
#include "stamper.h"

#include "common/fail.h"
#include "common/mac.h"

bool stamper_prepare(struct stamper *stamper, const json_t *description,
                     const struct address_sets *sets, const struct space *space,
                     struct ether_addr source_mac, struct share share)
{
    struct template_options options = {.family = space->family, .source_mac = source_mac};
    const char *gateway_mac;
    if (!unpack(description, "{s:s}", "gateway_mac", &gateway_mac) ||
        !parse_mac(gateway_mac, &options.destination_mac) ||
        !shape_unpack(description, &options.shape))
        return false;
    uint64_t flows = options.shape.flows;
    if (flows && flows < share.count)
        return fail("%u cores cannot share %u flows", share.count, (unsigned)flows);
    stamper->flows = (uint32_t)share_of(flows, share);
    stamper->first_flow = (uint32_t)share_start(flows, share);
    stamper->ahead.lanes = 0;
    /* Senders differ by their flows if there are any, and otherwise by their seeds. */
    json_auto_t *own = json_copy((json_t *)description);
    uint64_t seed =
        (uint64_t)json_get_count(own, "seed") ^ (flows ? 0 : (uint64_t)share.index << 32);
    json_object_set_new(own, "seed", json_integer((json_int_t)seed));
    stamper->ports = options.ports = ports_make(&options.shape, seed);
    stamper->replies = json_is_true(json_object_get(description, "replies"));
    stamper->requests = NULL;
    if (!flows && (stamper->replies || options.shape.protocol > PROTOCOL_ICMP))
        return fail("only flows can be answered");
    return address_pair_unpack(&stamper->addresses, own, sets, space) &&
           template_build(&stamper->frame, &options);
}

void stamper_set_id(struct stamper *stamper, uint32_t trial, unsigned stream)
{
    uint32_t name = trial << STREAM_BITS | stream;
    stamper->check_key = scramble(name + 1);
    stamper->check_id = name & 0xff;
}

size_t stamper_misses(const struct stamper *stamper, uint32_t first, size_t count)
{
    const struct sampler *sampler = &stamper->addresses.destination;
    if (!sampler->miss_below || stamper->replies)
        return 0;
    if (!stamper->flows)
        return sampler_misses(sampler, first, count);
    size_t misses = 0;
    for (uint32_t i = 0; i < count; i++)
        misses += sampler_misses(sampler, stamper->first_flow + (first + i) % stamper->flows, 1);
    return misses;
}

uint32_t stamper_flow_stride(const struct stamper *stamper)
{
    const struct address_pair *addresses = &stamper->addresses;
    return stamper->flows
               ? stamper->flows
               : !stamper->frame.ports_vary && prefix_set_is_one_address(addresses->source.set) &&
                     prefix_set_is_one_address(addresses->destination.set);
}
