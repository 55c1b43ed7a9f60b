/* /proc/stat, as a remote machine might print it. */
#include "fuzz.h"

#include <stdlib.h>
#include <string.h>

#include "common/cpu_times.h"
#include "common/memory.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    AUTO_FREE char *text = strndup((const char *)data, size);
    struct cpu_times times, found;
    for (const char *next = text; cpu_times_next(&next, &times);)
        if (!cpu_times_find(text, times.cpu, &found))
            abort();
    return 0;
}
