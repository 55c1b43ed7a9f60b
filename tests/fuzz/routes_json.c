/* The reader of `ip -j route`. */
#include "routes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(ip_json_read, data, size);
}
