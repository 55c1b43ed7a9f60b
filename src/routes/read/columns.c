#include "columns.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "common/memory.h"

#define DELIMITERS ",;|\t"

enum { LENGTH_SEARCH_COLUMNS = 32 };

/* The first word that resembles a prefix, or else an address; empty if there is neither. */
static struct word find_address(const char *line)
{
    struct word found = {line, 0};
    for (struct word word = word_next(&line); word.size; word = word_next(&line)) {
        if (word_resembles_address(word) && word_has(word, '/'))
            return word;
        if (word_resembles_address(word) && !found.size)
            found = word;
    }
    return found;
}

bool columns_recognize(const char *line)
{
    return find_address(line).size;
}

/* The delimiter that touches the address, since other cells may hold any of them. */
static char find_delimiter(const char *row, struct word address)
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

/* The first word in a column; empty if the cell is, or if the row is too short. */
static struct word column_word(const char *row, char delimiter, size_t column)
{
    const char *cell = first_cell(row, delimiter);
    for (; cell && column; column--)
        cell = next_cell(cell, delimiter);
    if (!cell)
        return (struct word){"", 0};
    const char *cursor = cell;
    struct word word = word_next(&cursor);
    if (delimiter != ' ' && memchr(cell, delimiter, (size_t)(word.start - cell)))
        word.size = 0;
    return word;
}

static size_t column_of(const char *row, char delimiter, struct word word)
{
    size_t column = 0;
    const char *cell = next_cell(first_cell(row, delimiter), delimiter);
    for (; cell && cell <= word.start; cell = next_cell(cell, delimiter))
        column++;
    return column;
}

/* A data frame may have written the length as "24.0". */
static struct word length_word(const char *row, const struct columns *columns)
{
    struct word word = column_word(row, columns->delimiter, columns->length);
    if (word.size > 2 && memchr(word.start, '.', word.size) == word.start + word.size - 2 &&
        word.start[word.size - 1] == '0')
        word.size -= 2;
    return word;
}

/* "2.4e1" and the like count too, so that they are refused and not taken for another column. */
static bool resembles_length(struct word word)
{
    char *end;
    double value = strtod(word.start, &end);
    return word.size && end == word.start + word.size && value == floor(value) && value >= 0 &&
           value <= 128;
}

static bool is_netmask(struct word word, struct word address)
{
    return (word.size > 4 && strncmp(word.start, "255.", 4) == 0) ||
           (word_is(word, "0.0.0.0") && word_is(address, "0.0.0.0"));
}

static bool names_length(struct word title)
{
    AUTO_FREE char *text = format_text("%.*s", WORD_SHOWN(title));
    return strcasestr(text, "len") || strcasestr(text, "mask") || strcasestr(text, "bits") ||
           strcasestr(text, "cidr");
}

/* Looks for a netmask, or for anything under a title such as "length". The last one wins, as
 * `route -n` may print a gateway of 0.0.0.0 before the mask. */
static void find_marked_length(const char *row, const char *header, struct columns *columns)
{
    struct word address = column_word(row, columns->delimiter, columns->address);
    for (size_t i = 0; i < LENGTH_SEARCH_COLUMNS; i++) {
        struct word word = column_word(row, columns->delimiter, i);
        bool titled = word.size && names_length(column_word(header, columns->delimiter, i));
        if (i != columns->address && (is_netmask(word, address) || titled)) {
            columns->length = i;
            columns->has_length = true;
        }
    }
}

static bool fail_ambiguous(struct word address, struct word other)
{
    return fail("'%.*s' may or may not belong to '%.*s'; write each prefix as ADDRESS/LENGTH",
                WORD_SHOWN(other), WORD_SHOWN(address));
}

static bool has_host_bits(const struct destination *destination)
{
    return (destination->bits & ~length_mask(destination->length)) != 0;
}

/* A small number after an address is its length, unless that would cut bits off the address. */
static bool find_plain_length(const char *row, struct word address, struct columns *columns)
{
    struct word number = column_word(row, columns->delimiter, columns->address + 1);
    struct word origin = column_word(row, columns->delimiter, columns->address + 2);
    if (!resembles_length(number))
        return true;
    columns->has_length = true;
    columns->length = columns->address + 1;
    columns->pfx2as = columns->address == 0 && isblank(columns->delimiter) &&
                      isdigit((unsigned char)*origin.start);
    struct destination destination;
    if (!destination_parse(address, &destination) ||
        !destination_parse_length(length_word(row, columns), &destination))
        return false;
    return columns->pfx2as || !has_host_bits(&destination) || fail_ambiguous(address, number);
}

bool columns_choose(const char *row, const char *header, struct columns *columns)
{
    struct word address = find_address(row);
    *columns = (struct columns){.delimiter = find_delimiter(row, address)};
    columns->address = column_of(row, columns->delimiter, address);
    if (word_has(address, '/'))
        return true;
    /* The row's only addresses would then be its gateway and its netmask. */
    if (word_is(column_word(row, columns->delimiter, 0), "default"))
        return fail("'default' is not a prefix; write 0.0.0.0/0 or ::/0, or use 'route -n'");
    find_marked_length(row, header, columns);
    return columns->has_length || find_plain_length(row, address, columns);
}

/* "10.0.0.0 /8", "10.0.0.0,8" and "10.0.0.0 - 10.0.0.255" must not pass for one host. */
static bool check_host(struct word address, struct destination host)
{
    const char *rest = address.start + address.size;
    struct word next = word_next(&rest);
    bool is_range = word_is(next, "-") && word_resembles_address(word_next(&rest));
    bool is_slashed = *next.start == '/' && next.start[1] != '/';
    bool is_length = next.size && destination_parse_length(next, &host) && !has_host_bits(&host) &&
                     host.length < family_bits(host.family);
    return !(is_range || is_slashed || is_length) || fail_ambiguous(address, next);
}

bool columns_read_row(const struct columns *columns, const char *row, struct route_file *file)
{
    struct word address = column_word(row, columns->delimiter, columns->address);
    struct destination destination;
    if (!address.size)
        return fail("column %zu is empty, where the first row has its prefix",
                    columns->address + 1);
    if (!destination_parse(address, &destination))
        return false;
    if (!word_has(address, '/')) {
        struct word length = length_word(row, columns);
        if (columns->has_length ? !destination_parse_length(length, &destination)
                                : !check_host(address, destination))
            return false;
    }
    return route_file_add(file, destination.family, destination.bits, destination.length);
}
