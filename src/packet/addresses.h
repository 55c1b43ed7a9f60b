/* How a request tells an agent which addresses to draw, the same for traffic and for lookups. */
#pragma once

#include "common/channel.h"
#include "sampler.h"

struct address_pair {
    struct prefix_set sources; /* its holder frees this */
    struct sampler source, destination;
};

/* The lists that an agent has been given for a stream. */
struct address_sets {
    struct prefix_set sources, destinations;
};

/* Sources come from one prefix, or from their list if that is NULL; `options` say how destinations
 * come from theirs. */
json_t *address_pair_pack(const struct prefix *sources, int family,
                          const struct sampler_options *options);
/* `pair` is all zeros, or has been used before. */
bool address_pair_unpack(struct address_pair *pair, const json_t *packed,
                         const struct address_sets *sets, const struct space *space);

/* Replaces a list by the prefixes attached to a request that has "family", "unrouted", and
 * "sources" if they are those. */
bool address_sets_load(struct address_sets *sets, const struct message *request);
void address_sets_free(struct address_sets *sets);
