/* Adds 2 MB pages to a NUMA node's pool, just long enough for DPDK to map them.
 *
 * The pool is then set back to its old size. The kernel counts the pages that are in use beyond
 * that size as surplus, and frees them when their user ends, in whatever way. */
#pragma once

#include "common/json.h"

/* Sees to it that the node has this much free, as a loan of the kind "pages". */
bool huge_pages_borrow(int node, size_t megabytes);
bool huge_pages_give_back(const json_t *state);
