/* A route file as it was read: its distinct prefixes of both families, before any folding. */
#pragma once

#include <net/if.h>

#include "model/table.h"
#include "words.h"

enum { FILE_ROUTES_MAX = 20000000 }; /* of one family; adjacent repeats count once */

/* What reading did to a file's entries. From ENTRY_MASKED on, the table differs from the file. */
enum entry_count {
    ENTRY_TITLE,
    ENTRY_DUPLICATE,
    ENTRY_MASKED,
    ENTRY_SKIPPED,
    ENTRY_INACTIVE,
    ENTRY_OTHER_COLUMN,
    ENTRY_MULTIPATH,
    ENTRY_DISCARD,
    ENTRY_OTHER_TABLE,
    ENTRY_OTHER_DEVICE,
    ENTRY_ENCAP,
    ENTRY_SELECTOR,
    ENTRY_COUNTS,
};

extern const struct entry_count_name {
    const char *member, *words;
} entry_count_names[ENTRY_COUNTS];

struct route_file {
    const char *format;
    struct table ipv4, ipv6;
    size_t counts[ENTRY_COUNTS];
    char first_device[IF_NAMESIZE];
};

/* An entry of a router's own table, of which only the destination can be kept. */
struct route {
    struct destination destination; /* its family is 0 if there is no entry */
    unsigned next_hops;
    bool local, inactive; /* either leaves it out */
    bool discards, in_other_table, has_encap, has_selector;
};

void route_file_free(struct route_file *file);

bool route_file_add(struct route_file *file, const struct destination *destination);
/* Adds the fewest prefixes that cover the addresses from `first` to `last`. */
bool route_file_add_range(struct route_file *file, const struct destination *first,
                          const struct destination *last);
/* The same for a number of IPv4 addresses. */
bool route_file_add_block(struct route_file *file, const struct destination *first,
                          struct word count);
/* Adds the route, if there is one, counts what it loses, and clears it. */
bool route_file_add_route(struct route_file *file, struct route *route);
/* Counts a route that leaves by another device than the file's first. */
void route_file_note_device(struct route_file *file, struct word device);

uint64_t route_file_digest(const struct route_file *file);

static inline const struct table *route_file_family(const struct route_file *file, int family)
{
    return family == 4 ? &file->ipv4 : &file->ipv6;
}
