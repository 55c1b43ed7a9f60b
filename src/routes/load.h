/* Route tables as a measurement needs them: one family, in one address space, ready to install. */
#pragma once

#include "model/table.h"
#include "model/table_request.h"
#include "synthetic.h"

/* Checks a request and gives the family and the count (no prefixes) that table_load() would.
 * It is instant for a synthetic table. */
bool table_check(const struct table_request *request, struct table *outline);

/* Fails, naming the table, rather than give an empty one. */
bool table_load(const struct table_request *request, struct table *table);

/* A number that changes when the prefixes in a file do, however they are written or compressed.
 * It is 0 for a synthetic table, which its name and the seed decide. */
bool table_digest(const char *name, uint64_t *digest);
