/* The trace that QEMU's plugin writes. */
#include "fuzz.h"

#include <string.h>

#include "common/memory.h"
#include "model/trace.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE void *aligned = memcpy(allocate(size, 1), data, size);
    AUTO(trace_profile_free) struct trace_profile profile;
    trace_read(&(struct attachment){aligned, size}, 6, &profile);
    return 0;
}
