#include "ram.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"

double ram_bytes(void)
{
    double bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE);
    AUTO_FREE char *limit = file_read_text("/sys/fs/cgroup/memory.max");
    double limit_bytes = limit ? strtod(limit, NULL) : 0; /* "max" is none */
    return limit_bytes > 0 ? fmin(bytes, limit_bytes) : bytes;
}
