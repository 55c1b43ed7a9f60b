#include "mac.h"

#include <netinet/ether.h>

#include "fail.h"

bool parse_mac(const char *text, struct ether_addr *mac)
{
    return ether_aton_r(text, mac) || fail("'%s' is not a MAC address", text);
}

json_t *json_mac(const struct ether_addr *mac)
{
    const uint8_t *bytes = mac->ether_addr_octet;
    return json_sprintf("%02x:%02x:%02x:%02x:%02x:%02x", bytes[0], bytes[1], bytes[2], bytes[3],
                        bytes[4], bytes[5]);
}
