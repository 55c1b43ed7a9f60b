/* The choice of a format, and each one that has a route on each line. */
#include "routes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(content_read, data, size);
}
