/* Tables made from a name such as "view4:1M" and a seed. */
#pragma once

#include "model/table.h"

enum { SYNTHETIC_COUNT_MAX = 10000000 };

struct synthetic {
    const struct synthetic_kind *kind;
    int family;
    size_t count;
};

/* Whether `name` has the form of a synthetic table, rather than that of a file's path. */
bool table_is_synthetic(const char *name);

bool synthetic_parse(const char *name, struct synthetic *synthetic);

/* Exactly `count` sorted prefixes, none of them reserved in the space. */
struct table synthetic_make(const struct synthetic *synthetic, bool folded, uint64_t seed);
