/* A route file as it was read: its distinct prefixes of both families, before any folding. */
#pragma once

#include "model/table.h"

enum { FILE_ROUTES_MAX = 20000000 }; /* of one family; adjacent repeats count once */

struct route_file {
    const char *format;
    struct table ipv4, ipv6;
    size_t duplicates; /* entries that repeated a prefix */
    size_t masked;     /* entries that had bits set past their length */
    size_t titles;     /* lines above the first route that were taken for a title or a header */
    size_t skipped;    /* entries that are no unicast destination, such as local routes */
};

void route_file_free(struct route_file *file);

/* For the readers of each format. `length` must suit the family. */
bool route_file_add(struct route_file *file, int family, address_bits bits, unsigned length);

uint64_t route_file_digest(const struct route_file *file);

static inline const struct table *route_file_family(const struct route_file *file, int family)
{
    return family == 4 ? &file->ipv4 : &file->ipv6;
}
