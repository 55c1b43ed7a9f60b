/* The reader of MRT dumps. */
#include "routes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    return fuzz_reader(mrt_read, data, size);
}
