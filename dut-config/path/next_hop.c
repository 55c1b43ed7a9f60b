#include "next_hop.h"

#include "common/mac.h"

bool next_hop_addresses(const json_t *request, unsigned char addresses[12])
{
    const char *destination, *source;
    return unpack(request, "{s:s, s:s}", "next_hop_mac", &destination, "mac", &source) &&
           parse_mac(destination, (void *)addresses) &&
           parse_mac(source, (void *)(addresses + ETH_ALEN));
}
