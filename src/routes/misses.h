/* The addresses that a table leaves unrouted. */
#pragma once

#include "model/table.h"

/* Prefixes, perhaps repeated and in no order, that hold no routed or reserved address. A random
 * address in a random one of them is close to uniform over the unrouted part of the space's range.
 * Fails if routes cover all of the range. */
bool table_misses(const struct table *table, const struct space *space, uint64_t seed,
                  struct table *misses);
