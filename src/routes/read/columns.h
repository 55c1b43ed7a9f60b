/* Lists that have a prefix in one column, or an address in one and its length in another.
 * The first row decides which columns those are, and every other row is held to it. */
#pragma once

#include "words.h"

struct columns {
    char delimiter; /* ' ' stands for any run of blanks */
    size_t address, length;
    bool has_length;
    bool pfx2as;
};

/* Whether the line can be a row, as opposed to a title or a header. */
bool columns_recognize(const char *line);

/* `header` is the line above the first row, or "". Fails if the row can be read in two ways. */
bool columns_choose(const char *row, const char *header, struct columns *columns);

bool columns_read_row(const struct columns *columns, const char *row, struct route_file *file);
