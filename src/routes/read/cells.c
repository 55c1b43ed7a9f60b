#include "cells.h"

#include <fnmatch.h>

#include "common/memory.h"

#define DELIMITERS ",;|\t"

char cell_delimiter(const char *row, struct word address)
{
    const char *before = address.start, *after = address.start + address.size;
    while (before > row && strchr(" \"'", before[-1]))
        before--;
    if (before > row && strchr(DELIMITERS, before[-1]) && before[-1] != '\t')
        return before[-1];
    after += strspn(after, " \"'");
    if (*after && strchr(DELIMITERS, *after) && before == row)
        return *after;
    return before > row && before[-1] == '\t' ? '\t' : ' ';
}

/* The start of the cell after the one at `cell`, or NULL. */
static const char *next_cell(const char *cell, char delimiter)
{
    for (bool quoted = false; *cell; cell++) {
        quoted ^= *cell == '"';
        if (!quoted && delimiter == ' ' && (*cell == ' ' || *cell == '\t'))
            return cell + strspn(cell, " \t");
        if (!quoted && *cell == delimiter)
            return cell + 1;
    }
    return NULL;
}

static const char *first_cell(const char *row, char delimiter)
{
    return row + strspn(row, delimiter == '\t' ? " " : " \t");
}

static const char *find_cell(const char *row, char delimiter, size_t column)
{
    const char *cell = first_cell(row, delimiter);
    for (; cell && column; column--)
        cell = next_cell(cell, delimiter);
    return cell;
}

struct word cell_word(const char *row, char delimiter, size_t column)
{
    const char *cell = find_cell(row, delimiter, column);
    if (!cell)
        return (struct word){"", 0};
    const char *cursor = cell;
    struct word word = word_next(&cursor);
    if (delimiter != ' ' && memchr(cell, delimiter, (size_t)(word.start - cell)))
        word.size = 0;
    return word;
}

size_t cell_column(const char *row, char delimiter, const char *place)
{
    size_t column = 0;
    const char *cell = next_cell(first_cell(row, delimiter), delimiter);
    for (; cell && *cell && cell <= place; cell = next_cell(cell, delimiter))
        column++;
    return column;
}

enum title cell_title(const char *header, char delimiter, size_t column)
{
    static const struct {
        enum title title;
        const char *pattern;
    } titles[] = {
        {TITLE_OTHER, "*@(path|max)*"}, /* as in as_path_length, and a ROA's max_length */
        {TITLE_LENGTH, "*@(len|mask|bits|cidr)*"},
        {TITLE_NEXT_HOP, "*@(hop|gate|gw|via|peer|router|neigh|src|source)*"},
        {TITLE_COUNT, "*@(count|size|num|hosts|addresses|value)*"},
        {TITLE_FIRST, "*@(start|first|begin|from)*"},
        {TITLE_LAST, "@(*@(end|last|stop)*|?(*[!a-z])to?([!a-z]*))"},
        {TITLE_NETWORK, "*@(net|prefix|dest|dst|route|range)*"},
        {TITLE_HOST, "*@(ip|host|addr)*"},
    };
    const char *cell = find_cell(header, delimiter, column);
    if (!cell)
        return TITLE_OTHER;
    const char *next = next_cell(cell, delimiter);
    struct word title = {cell, next ? (size_t)(next - cell) : strlen(cell)};
    AUTO_FREE char *text = format_text("%.*s", WORD_SHOWN(title));
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (fnmatch(titles[i].pattern, text, FNM_CASEFOLD | FNM_EXTMATCH) == 0)
            return titles[i].title;
    return TITLE_OTHER;
}
