/* Whatever tags and tunnel a DUT might put around a frame. */
#include "fuzz.h"

#include <stdlib.h>

#include "../../src/packet/dissect.c" // NOLINT(bugprone-suspicious-include): built with coverage

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct dissection found;
    dissect(data, size, &found);
    if (found.shift && found.shift + ETHER_HDR_LEN + (size_t)IPV4_HEADER_BYTES > size)
        abort();
    return 0;
}
