#include "lab_file.h"

#include <arpa/inet.h>
#include <fnmatch.h>

#define HEX "[[:xdigit:]]"

bool port_is_pci(const char *name)
{
    return fnmatch("*" HEX HEX ":" HEX HEX ".[0-7]", name, 0) == 0 &&
           !name[strspn(name, "0123456789abcdefABCDEF:.")];
}

bool lab_file_address(const struct lab_file *file, int family, enum side side, enum host host,
                      struct prefix *address)
{
    const struct site *site = host == HOST_DUT ? &file->dut : &file->tester;
    const char *text = list_text(family == 4 ? site->ipv4 : site->ipv6, side);
    *address = (struct prefix){.length = text ? (uint8_t)family_bits(family) : 0};
    return text && inet_pton(socket_family(family), text, address->address) == 1;
}
