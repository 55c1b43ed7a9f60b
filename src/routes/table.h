/* Route tables as a measurement needs them: one family, in one address space, ready to install. */
#pragma once

#include "model/table_request.h"
#include "packet/space.h"

struct table {
    int family;
    struct prefix *prefixes; /* distinct, and in ascending order unless stated otherwise */
    size_t count;
    size_t set_aside; /* left out because the space reserves them */
};

/* Whether `name` has the form of a synthetic table, rather than that of a file's path. */
bool table_is_synthetic(const char *name);

/* Checks a request and gives the family and the count (no prefixes) that table_load() would.
 * It is instant for a synthetic table. */
bool table_check(const struct table_request *request, struct table *outline);

/* Fails, naming the table, rather than give an empty one. */
bool table_load(const struct table_request *request, struct table *table);
void table_free(struct table *table);

/* A copy of real prefixes for one space: folded if asked, merged, and without reserved ones. */
struct table table_place(const struct table *real, bool folded);

/* A number that changes when the prefixes in a file do, however they are written or compressed.
 * It is 0 for a synthetic table, which its name and the seed decide. */
bool table_digest(const char *name, uint64_t *digest);

/* Puts the prefixes in an order that `seed` decides. */
void table_shuffle(struct table *table, uint64_t seed);

/* Prefixes, perhaps repeated and in no order, that hold no routed or reserved address. A random
 * address in a random one of them is close to uniform over the unrouted part of the space's range.
 * Fails if routes cover all of the range. */
bool table_misses(const struct table *table, const struct space *space, uint64_t seed,
                  struct table *misses);

struct trie_depth {
    double average;
    unsigned max;
};

/* The depth of Linux's trie for the table's family, once it holds the table and the lab's links. */
struct trie_depth table_depth(const struct table *table, const struct space *space);

/* Prefixes whose addresses are routed, and whose lookups go deepest in that trie. */
struct table table_deepest(const struct table *table, const struct space *space);
