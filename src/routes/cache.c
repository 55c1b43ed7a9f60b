#include "cache.h"

#include "common/memory.h"
#include "input/once.h"
#include "input/spool.h"
#include "read/content.h"

static bool keep(struct table *table)
{
    struct attachment kept = {table->prefixes, table->count * sizeof *table->prefixes};
    bool done = spool_adopt(&kept);
    table->prefixes = kept.data;
    return done;
}

static void *load(const void *name)
{
    AUTO_CLOSE int descriptor = source_open(name);
    AUTO(source_close) struct source *source = source_unpack(descriptor);
    struct route_file file;
    if (descriptor >= 0 && route_file_read(source, &file) && keep(&file.ipv4) && keep(&file.ipv6))
        return memcpy(allocate(1, sizeof file), &file, sizeof file);
    failure_prepend("%s", (const char *)name);
    return NULL;
}

const struct route_file *route_file_get(const char *name)
{
    return once(load, name, "routes %s", name);
}
