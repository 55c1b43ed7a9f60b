#include "sysctl.h"

#include <string.h>

#include "memory.h"

#define ROOT "/proc/sys/"

static char *replace_all(char *text, char from, char to)
{
    for (char *found = text; (found = strchr(found, from));)
        *found = to;
    return text;
}

char *sysctl_path(const char *name)
{
    return replace_all(format_text(ROOT "%s", name), '.', '/');
}

char *sysctl_name(const char *path)
{
    return replace_all(format_text("%s", path + strlen(ROOT)), '/', '.');
}
