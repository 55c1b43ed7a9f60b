/* Which route table a cell asks for. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct table_request {
    const char *name; /* "view4:1k", or a file */
    int family;       /* 4, 6, or 0 for the table's own, which is 4 where it has both */
    bool folded;
    size_t subset; /* keep this many prefixes; 0 keeps all */
    uint64_t seed;
};
