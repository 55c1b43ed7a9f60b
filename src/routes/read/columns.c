#include "columns.h"

#include <ctype.h>

#include "common/fail.h"

bool fail_ambiguous(struct word address, struct word other)
{
    return fail("'%.*s' may or may not belong to '%.*s'; write each prefix as ADDRESS/LENGTH or "
                "FIRST-LAST, or title the columns, as in network,length,next_hop",
                WORD_SHOWN(other), WORD_SHOWN(address));
}

static bool is_netmask(struct word word, struct word address)
{
    return (word.size > 4 && strncmp(word.start, "255.", 4) == 0) ||
           (word_is(word, "0.0.0.0") && word_is(address, "0.0.0.0"));
}

/* A network and its gateway are two addresses too, but a gateway does not end a block. */
static bool looks_like_range(const struct destination *first, struct word word)
{
    struct destination last;
    if (!destination_parse(word, &last) || word_has(word, '/') || last.family != first->family ||
        last.bits <= first->bits)
        return false;
    address_bits span = (last.bits ^ first->bits) >> (128 - family_bits(last.family));
    bool is_prefix = (span & (span + 1)) == 0 && span > 3 && !(first->bits & ~last.bits) &&
                     last.bits - first->bits == (last.bits ^ first->bits);
    return is_prefix || (destination_last_byte(first) == 0 && destination_last_byte(&last) == 255);
}

static void read_header(const char *row, const char *header, struct columns *columns)
{
    size_t last = cell_column(row, columns->delimiter, row + strlen(row));
    size_t last_title = cell_column(header, columns->delimiter, header + strlen(header));
    columns->has_header =
        *header && (columns->delimiter == ' ' ? last_title == last : last_title || !last);
    for (size_t i = 0; columns->has_header && i < COLUMNS_SEARCHED; i++)
        columns->titles[i] = cell_title(header, columns->delimiter, i);
}

/* How much speaks for a column as the destination's: its title, then a length in or after it. */
static int rank_column(const struct columns *columns, const char *row, size_t column)
{
    struct word word = column_word(columns, row, column),
                next = column_word(columns, row, column + 1);
    enum title title = columns->titles[column];
    struct destination address;
    if (!word_resembles_address(word) || title == TITLE_NEXT_HOP)
        return 0;
    bool has_length = destination_parse(word, &address) && !word_is(word, "0.0.0.0") &&
                      word_could_be_length(next, address);
    return 1 + has_length + 2 * word_has(word, '/') +
           4 * (title == TITLE_NETWORK || title == TITLE_FIRST);
}

static bool choose_address(const char *row, struct columns *columns)
{
    struct word first = word_first_address(row);
    int best = 0, addresses = 0;
    columns->address = cell_column(row, columns->delimiter, first.start);
    for (size_t i = 0; i < COLUMNS_SEARCHED; i++) {
        int rank = rank_column(columns, row, i);
        addresses += word_resembles_address(column_word(columns, row, i));
        columns->address = rank > best ? i : columns->address;
        best = rank > best ? rank : best;
    }
    struct word address = column_word(columns, row, columns->address);
    columns->slashed = word_has(address, '/');
    columns->has_other_address = addresses > 1;
    columns->address_end = address.size ? (size_t)(address.start - row) + address.size : 0;
    return best || addresses == 0 || columns->slashed ||
           fail("the header makes '%.*s' a next hop, and the row has no other address",
                WORD_SHOWN(first));
}

static enum extent titled_extent(const struct columns *columns, size_t column, struct word word)
{
    enum title title = columns->titles[column];
    if (title == TITLE_LENGTH || (title == TITLE_NETWORK && word_number(word) >= 0))
        return EXTENT_LENGTH;
    if (title == TITLE_LAST && word_resembles_address(word))
        return EXTENT_LAST;
    bool counts = title == TITLE_COUNT && columns->titles[columns->address] == TITLE_FIRST;
    return counts && word_number(word) >= 0 ? EXTENT_COUNT : EXTENT_NONE;
}

/* A title says most. Of netmasks the last wins, as `route -n` may print a gateway of 0.0.0.0. */
static void find_marked_extent(const char *row, struct word address, struct columns *columns)
{
    for (size_t i = 0; i < COLUMNS_SEARCHED; i++) {
        struct word word = column_word(columns, row, i);
        enum extent titled = word.size ? titled_extent(columns, i, word) : EXTENT_NONE;
        if (i == columns->address || !(titled || is_netmask(word, address)))
            continue;
        columns->extent = titled ? titled : EXTENT_LENGTH;
        columns->extent_column = i;
        if (titled)
            return;
    }
}

/* With no header, what comes straight after an address may end its range, or be its length. */
static bool find_untitled_extent(const char *row, struct word word, struct columns *columns)
{
    struct destination address;
    struct word next = column_word(columns, row, columns->address + 1);
    if (!destination_parse(word, &address))
        return false;
    columns->extent_column = columns->address + 1;
    if (looks_like_range(&address, next))
        columns->extent = EXTENT_LAST;
    if (word_number(next) < 0 || word_number(next) > 128)
        return true;
    columns->extent = EXTENT_UNTITLED_LENGTH;
    columns->pfx2as = columns->address == 0 && isblank(columns->delimiter) &&
                      isdigit((unsigned char)*column_word(columns, row, 2).start);
    for (size_t i = 0; !columns->pfx2as && i < COLUMNS_SEARCHED; i++) {
        struct word other = column_word(columns, row, i);
        if (i != columns->extent_column && word_number(other) > 0 &&
            word_could_be_length(other, address))
            return fail_ambiguous(word, other);
    }
    return true;
}

bool columns_choose(const char *row, const char *header, struct columns *columns)
{
    *columns = (struct columns){.delimiter = cell_delimiter(row, word_first_address(row))};
    read_header(row, header, columns);
    /* The row's only addresses would then be its gateway and its netmask. */
    if (word_is(column_word(columns, row, 0), "default") && !strchr(row, '/'))
        return fail("'default' is not a prefix; write 0.0.0.0/0 or ::/0, or use 'route -n'");
    if (!choose_address(row, columns))
        return false;
    struct word address = column_word(columns, row, columns->address);
    if (columns->slashed || word_split_range(&address).size)
        return true;
    find_marked_extent(row, address, columns);
    return columns->extent || columns->has_header || find_untitled_extent(row, address, columns);
}
