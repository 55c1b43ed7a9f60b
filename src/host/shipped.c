#include "shipped.h"

#include <libgen.h>
#include <stdlib.h>

#include "common/memory.h"

char *shipped_path(const char *name)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    return format_text("%s/%s", dirname(dirname(program)), name);
}
