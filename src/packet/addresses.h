/* How a request tells an agent which addresses to draw, the same for traffic and for lookups. */
#pragma once

#include "common/channel.h"
#include "sampler.h"

struct address_pair {
    struct prefix_set sources; /* its holder frees this */
    struct sampler source, destination;
};

/* Sources come from one prefix; `options` say how destinations come from their set. */
json_t *address_pair_pack(const struct prefix *sources, int family,
                          const struct sampler_options *options);
/* `pair` is all zeros, or has been used before. */
bool address_pair_unpack(struct address_pair *pair, const json_t *packed,
                         const struct prefix_set *destinations, const struct space *space);

/* Replaces `set` by the prefixes attached to a request that has "family" and "unrouted". */
bool prefix_set_unpack(const struct message *request, struct prefix_set *set);
