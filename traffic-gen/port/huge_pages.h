/* Adds 2 MB pages to a NUMA node's pool, just long enough for DPDK to map them.
 *
 * The pool is then set back to its old size. The kernel counts the pages that are in use beyond
 * that size as surplus, and frees them when their user ends, in whatever way. */
#pragma once

#include "common/json.h"

/* Sees to it that the node has this much free, with an entry of the kind "pages" in the journal. */
bool huge_pages_reserve(int node, size_t megabytes);
bool huge_pages_restore(const json_t *state);
