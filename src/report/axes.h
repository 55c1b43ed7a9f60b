/* A section's axes, as the page's menus and charts take them. */
#pragma once

#include "section.h"

/* An array of {"key", "title", "free", "values", "changes"}.
 * A value is {"value", "text"}; one such as view4:100k also has a "number", and a "kind" that says
 * which others it shares a scale with. A change is a finding of compare --by KEY, between two
 * places in the section's cells, with the "cost" of a packet or lookup as [mean, low, high]. */
json_t *section_axes(const struct section *section);
