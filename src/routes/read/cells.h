/* The cells of a row of text, and what a header calls them. A delimiter of ' ' stands for any run
 * of blanks. */
#pragma once

#include "words.h"

enum title {
    TITLE_OTHER,
    TITLE_LENGTH,
    TITLE_NEXT_HOP,
    TITLE_COUNT,
    TITLE_FIRST,
    TITLE_LAST,
    TITLE_NETWORK,
    TITLE_HOST,
};

/* The delimiter that touches the address, since other cells may hold any of them. */
char cell_delimiter(const char *row, struct word address);

/* The first word in a column; empty if the cell is, or if the row is too short. */
struct word cell_word(const char *row, char delimiter, size_t column);
/* The column that holds the byte at `place`, which may be the row's end. */
size_t cell_column(const char *row, char delimiter, const char *place);

enum title cell_title(const char *header, char delimiter, size_t column);
