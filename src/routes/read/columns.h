/* Lists that have a prefix in one column, or an address in one and its extent in another.
 * The first row decides which columns those are, and every other row is held to it. */
#pragma once

#include "cells.h"

enum { COLUMNS_SEARCHED = 32 };

/* What says how far an address without a length of its own reaches. */
enum extent { EXTENT_NONE, EXTENT_LENGTH, EXTENT_UNTITLED_LENGTH, EXTENT_LAST, EXTENT_COUNT };

struct columns {
    char delimiter;
    size_t address, extent_column;
    enum extent extent;
    bool pfx2as;
    bool has_header; /* with a title for each column */
    enum title titles[COLUMNS_SEARCHED];
    /* Of the first row: */
    bool slashed, has_other_address;
    size_t address_end;
};

/* `header` is the line above the first row, or "". Fails if the row can be read in two ways. */
bool columns_choose(const char *row, const char *header, struct columns *columns);

static inline struct word column_word(const struct columns *columns, const char *row, size_t column)
{
    return cell_word(row, columns->delimiter, column);
}

/* Refuses a row in which `other` may or may not say how far the address reaches. */
bool fail_ambiguous(struct word address, struct word other);
