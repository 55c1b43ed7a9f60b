/* A row of the table of keys. */
#pragma once

#include "model/cell.h"

struct key {
    const char *name;     /* ends with a dot for a group, such as "sysctl." */
    const char *fallback; /* the default; "" for none, or where other keys decide it */
    const char *values;   /* for help; NULL where `choices` or the measures are the values */
    const char *help;
    bool (*parse)(const struct key *key, const char *text, struct cell *cell);
    size_t offset; /* of its member in struct cell */
    const char *const *choices;
    uint64_t least, most;
    enum capability needs; /* for any value but the default */
    enum cost cost;
};
