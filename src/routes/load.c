#include "load.h"

#include <stdlib.h>

#include "cache.h"
#include "common/memory.h"
#include "common/random.h"

static bool load_file(const struct table_request *request, struct table *table)
{
    const struct route_file *file = route_file_get(request->name);
    if (!file)
        return false;
    int family = request->family ? request->family : file->ipv4.count ? 4 : 6;
    *table = table_in_space(route_file_family(file, family), request->folded);
    return true;
}

static bool outline_synthetic(const struct table_request *request, struct synthetic *synthetic,
                              struct table *table)
{
    if (!synthetic_parse(request->name, synthetic))
        return false;
    table->family = request->family ? request->family : synthetic->family;
    table->count = table->family == synthetic->family ? synthetic->count : 0;
    return true;
}

static bool check_count(const struct table_request *request, const struct table *table)
{
    if (!table->count && table->set_aside)
        return fail("%s has no usable IPv%d routes: each lies in the lab's links or is a martian",
                    request->name, table->family);
    if (!table->count)
        return fail("%s has no IPv%d routes", request->name, table->family);
    if (request->subset > table->count)
        return fail("subset=%zu is more than the %zu IPv%d routes that %s gives", request->subset,
                    table->count, table->family, request->name);
    return true;
}

/* Selection sampling: each subset is as likely, and the order is kept. */
static void keep_subset(struct table *table, size_t wanted, uint64_t seed)
{
    uint64_t random = ~seed; /* not the numbers that made a synthetic table */
    size_t kept = 0;
    for (size_t i = 0; i < table->count; i++)
        if (random_below(&random, table->count - i) < wanted - kept)
            table->prefixes[kept++] = table->prefixes[i];
    table->prefixes = reallocate(table->prefixes, kept, sizeof *table->prefixes);
    table->count = kept;
}

/* Leaves a synthetic table's prefixes still to be made from `synthetic`. */
static bool prepare(const struct table_request *request, struct synthetic *synthetic,
                    struct table *table)
{
    *table = (struct table){0};
    bool found = table_is_synthetic(request->name) ? outline_synthetic(request, synthetic, table)
                                                   : load_file(request, table);
    if (found && check_count(request, table))
        return true;
    table_free(table);
    return false;
}

bool table_check(const struct table_request *request, struct table *outline)
{
    if (!prepare(request, &(struct synthetic){0}, outline))
        return false;
    size_t count = request->subset ? request->subset : outline->count;
    table_free(outline);
    outline->count = count;
    return true;
}

bool table_load(const struct table_request *request, struct table *table)
{
    struct synthetic synthetic = {0};
    if (!prepare(request, &synthetic, table))
        return false;
    if (synthetic.kind)
        *table = synthetic_make(&synthetic, request->folded, request->seed);
    if (request->subset)
        keep_subset(table, request->subset, request->seed);
    return true;
}

bool table_digest(const char *name, uint64_t *digest)
{
    *digest = 0;
    if (table_is_synthetic(name))
        return true;
    const struct route_file *file = route_file_get(name);
    if (file)
        *digest = route_file_digest(file);
    return file != NULL;
}
