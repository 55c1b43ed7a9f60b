#include "prefix.h"

#include <arpa/inet.h>
#include <stdio.h>

#include "common/memory.h"
#include "common/text.h"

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

bool prefix_parse(const char *text, int family, struct prefix *prefix)
{
    AUTO_FREE char *address = format_text("%.*s", (int)strcspn(text, "/"), text);
    const char *slash = text + strlen(address);
    uint64_t length;
    *prefix = (struct prefix){0};
    if (!*slash || inet_pton(socket_family(family), address, prefix->address) != 1 ||
        !parse_count(slash + 1, 0, family_bits(family), &length))
        return fail("'%s' is not an IPv%d prefix", text, family);
    prefix->length = (uint8_t)length;
    return true;
}
