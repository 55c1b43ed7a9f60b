/* What a table holds, for people and as JSON. */
#pragma once

#include <stdio.h>

#include "depth.h"
#include "load.h"
#include "read/file.h"

struct family_summary {
    size_t count;     /* distinct prefixes, as the table gives them */
    size_t installed; /* after folding, if that was asked for, and setting aside */
    size_t set_aside;
    size_t lengths[129]; /* how many of `count` have each length */
    struct trie_depth depth;
};

struct summary {
    const char *name, *format;
    bool folded;
    size_t counts[ENTRY_COUNTS]; /* as in struct route_file */
    struct family_summary ipv4, ipv6;
};

/* The families that a request covers: both of a file's, unless it names one or takes a subset. */
bool table_families(const struct table_request *request, int families[2], size_t *count);

bool summary_make(const struct table_request *request, struct summary *summary);
/* Says how the table that a request gives differs from its file: a sentence, or "". It lasts
 * until the program ends. */
const char *table_note(const struct table_request *request);

void summary_print(const struct summary *summary, FILE *out);
void summary_print_json(const struct summary *summary, FILE *out);
