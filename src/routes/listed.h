/* The value of src or dst that lists addresses: one prefix, or a table as routes= names it. */
#pragma once

#include "model/table.h"
#include "model/table_request.h"

/* The family of text that is one address or prefix, well formed or not; otherwise 0. */
int listed_literal_family(const char *text);

/* Whether the text is neither that nor a synthetic table. */
bool listed_is_file(const char *text);

/* Its prefixes, in the family and the space of the cell's `table`. */
bool listed_load(const char *text, const struct table_request *table, struct table *prefixes);

/* The first prefix of `inner` that lies in one of `outer`, or NULL. Both are sorted. */
const struct prefix *listed_first_inside(const struct table *inner, const struct table *outer);
