/* A kernel's log, before and after the first zero byte. */
#include "fuzz.h"

#include <string.h>

#include "common/kernel_log.h"
#include "common/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *earlier = memcpy(allocate(size + 2, 1), data, size);
    json_decref(kernel_log_complaints(earlier, earlier + strlen(earlier) + 1));
    return 0;
}
