/* Route files with a prefix on each line. */
#include <arpa/inet.h>
#include <stdlib.h>

#include "common/memory.h"
#include "readers.h"

bool lines_read(struct input *input, struct route_file *file)
{
    file->format = "prefix list";
    for (size_t number = 1;; number++) {
        struct bytes bytes;
        if (!input_peek(input, 4096, &bytes))
            return false;
        if (!bytes.size)
            return true;
        char *end = memchr(bytes.data, '\n', bytes.size);
        input_consume(input, end ? (size_t)(end - bytes.data) + 1 : bytes.size);
        *(end ? end : bytes.data + bytes.size) = 0;
        char *rest = bytes.data, *address = strsep(&rest, "/");
        if (!*address || *address == '#')
            continue;
        int family = strchr(address, ':') ? 6 : 4;
        struct prefix prefix = {0};
        unsigned long length = rest ? strtoul(rest, NULL, 10) : family_bits(family);
        if (inet_pton(socket_family(family), address, prefix.address) != 1 ||
            length > family_bits(family))
            return fail("line %zu: '%s' is not a prefix", number, address);
        if (!route_file_add(file, family, prefix_bits(&prefix), (unsigned)length))
            return false;
    }
}
