#include "prefix.h"

#include <arpa/inet.h>
#include <stdio.h>

int socket_family(int family)
{
    return family == 4 ? AF_INET : AF_INET6;
}

const char *prefix_format(const struct prefix *prefix, int family, char text[PREFIX_TEXT_BYTES])
{
    char address[INET6_ADDRSTRLEN];
    inet_ntop(socket_family(family), prefix->address, address, sizeof address);
    snprintf(text, PREFIX_TEXT_BYTES, "%s/%u", address, prefix->length);
    return text;
}
