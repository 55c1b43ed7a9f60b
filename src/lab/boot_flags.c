#include "boot_flags.h"

#include <string.h>

#include "common/memory.h"

enum { FLAGS_BYTES_MAX = 1800 }; /* x86 takes 2048, and a lab adds its own */

char *boot_flags(const struct cell *cell)
{
    const char *more = cell->cmdline ? cell->cmdline : "";
    if (!cell->mitigations)
        return format_text("%s", more);
    return format_text("mitigations=%s%s%s", cell->mitigations, *more ? " " : "", more);
}

bool boot_flags_check(const struct cell *cell)
{
    AUTO_FREE char *flags = boot_flags(cell);
    if (strlen(flags) > FLAGS_BYTES_MAX || strpbrk(flags, "\r\n"))
        return fail("mitigations and cmdline must fit one line of %d bytes", FLAGS_BYTES_MAX);
    if (cell->mitigations && strchr(cell->mitigations, ' '))
        return fail("mitigations=%s is more than one word; use cmdline", cell->mitigations);
    return true;
}
