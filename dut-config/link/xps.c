#include "xps.h"

#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/journal.h"
#include "common/memory.h"
#include "names.h"

#define QUEUES "/sys/class/net/%s/queues/"

bool xps_record(const char *link)
{
    AUTO(globfree) glob_t files = {0};
    AUTO_FREE char *pattern = format_text(QUEUES "tx-*/xps_cpus", link);
    glob(pattern, 0, NULL, &files);
    json_t *masks = json_object();
    for (size_t i = 0; i < files.gl_pathc; i++) {
        AUTO_FREE char *mask = file_read_text("%s", files.gl_pathv[i]);
        if (mask)
            json_object_set_new(masks, files.gl_pathv[i], json_string(mask));
    }
    return journal_record("writes", masks);
}

/* In hexadecimal words of 32 bits, the highest first. */
static char *mask_of(unsigned cpu)
{
    char *mask = format_text("%x", 1U << cpu % 32);
    for (unsigned word = 0; word < cpu / 32; word++) {
        AUTO_FREE char *higher = mask;
        mask = format_text("%s,00000000", higher);
    }
    return mask;
}

bool xps_set(const char *link, const json_t *cpus)
{
    char name[IF_NAMESIZE];
    link = link_own_name(link, name);
    for (size_t queue = 0; json_array_size(cpus) > 1 && queue < json_array_size(cpus); queue++) {
        AUTO_FREE char *path = format_text(QUEUES "tx-%zu/xps_cpus", link, queue);
        AUTO_FREE char *before = file_read_text("%s", path);
        if (!before) /* the kernel has no XPS, or the link fewer send queues */
            break;
        AUTO_FREE char *mask = mask_of((unsigned)json_integer_value(json_array_get(cpus, queue)));
        AUTO_FREE char *found =
            file_write_text(mask, "%s", path) ? file_read_text("%s", path) : NULL;
        if (!found)
            return false;
        if (strcmp(found + strspn(found, "0,"), mask) != 0)
            return fail("%s was given %s, and reads back as %s", path, mask, found);
    }
    return true;
}
