/* Whatever frame a DUT might send to the tester. */
#include "fuzz.h"

#include <stdlib.h>

#include "../../traffic-gen/port/neighbor.c" // NOLINT(bugprone-suspicious-include): built with coverage
#include "packet/space.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    for (int family = 4; family <= 6; family += 2) {
        struct space space = space_make(family, true);
        struct identity identity = {.family = family,
                                    .address = space_host(&space, SIDE_OUT, HOST_TESTER)};
        uint8_t reply[NEIGHBOR_REPLY_BYTES_MAX];
        size_t length = neighbor_reply(&identity, data, size, reply);
        if (length && !(neighbor_is_discovery(data, size) && neighbor_is_discovery(reply, length)))
            abort();
    }
    return 0;
}
