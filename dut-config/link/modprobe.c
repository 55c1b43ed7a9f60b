#include "modprobe.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/process.h"

#define MODPROBE_TIMEOUT_NS (20 * SECOND_NS)

void modprobe(const char *const *argv)
{
    if (access("/lib/modules", F_OK) == 0)
        free(process_run(argv, (struct attachment){0}, MODPROBE_TIMEOUT_NS));
}
