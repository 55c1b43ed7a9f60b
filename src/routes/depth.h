/* How deep lookups go in Linux's tries, by a model of each. */
#pragma once

#include "model/table.h"

struct trie_depth {
    double average;
    unsigned max;
};

/* The depth of Linux's trie for the table's family, once it holds the table and the lab's links. */
struct trie_depth table_depth(const struct table *table, const struct space *space);

/* Prefixes whose addresses are routed, and whose lookups go deepest in that trie. */
struct table table_deepest(const struct table *table, const struct space *space);
