#include "next_hop.h"

#include <net/if.h>

#include "common/mac.h"

static bool unpack_hop(const json_t *request, const char *side, struct next_hop *hop)
{
    const char *destination, *source;
    const char *device =
        json_string_value(json_object_get(json_object_get(request, "devices"), side));
    hop->ifindex = if_nametoindex(device ?: side);
    return unpack(request, "{s:{s:[s, s]}}", "macs", side, &destination, &source) &&
           parse_mac(destination, (void *)hop->addresses) &&
           parse_mac(source, (void *)(hop->addresses + ETH_ALEN));
}

bool next_hops_unpack(const json_t *request, struct next_hops *hops)
{
    return unpack_hop(request, "in", &hops->in) && unpack_hop(request, "out", &hops->out);
}
