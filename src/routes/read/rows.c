#include "rows.h"

#include <stdint.h>

#include "common/fail.h"

static bool could_be_count(struct word word, const struct destination *address)
{
    double number = word_number(word);
    if (address->family != 4 || number < 2 || number > UINT32_MAX)
        return false;
    uint32_t count = (uint32_t)number, unit = count % 256 ? count : 256;
    return (unit & (unit - 1)) == 0 && (uint32_t)(address->bits >> 96) % unit == 0;
}

/* Whether `other`, which follows `before`, could say that an address stands for more than itself.
 */
static bool could_extend(const struct columns *columns, const char *row, struct word before,
                         struct word other, const struct destination *host)
{
    static const char *const keywords[] = {"via", "gw", "src", "metric", "table", "weight", NULL};
    size_t column = cell_column(row, columns->delimiter, other.start);
    enum title title = column < COLUMNS_SEARCHED ? columns->titles[column] : TITLE_OTHER;
    if (word_among(before, keywords) || title == TITLE_NEXT_HOP)
        return false;
    if (word_resembles_address(other))
        return !(columns->slashed && columns->has_other_address);
    if (other.start[0] == '/' && other.start[1] != '/')
        return true;
    bool is_host_column =
        columns->address < COLUMNS_SEARCHED && columns->titles[columns->address] == TITLE_HOST;
    bool is_explained = columns->has_header
                            ? (is_host_column || columns->slashed) && title != TITLE_COUNT
                            : columns->slashed && column != columns->address + 1;
    return !is_explained && (word_could_be_length(other, *host) || could_be_count(other, host));
}

/* An address alone is a host route only if nothing in its row or the header may mean otherwise. */
static bool check_host(const struct columns *columns, const char *row, struct word address,
                       const struct destination *host)
{
    enum title title =
        columns->address < COLUMNS_SEARCHED ? columns->titles[columns->address] : TITLE_OTHER;
    if (title == TITLE_FIRST || (title == TITLE_NETWORK && destination_last_byte(host) == 0))
        return fail("the header makes '%.*s' the start of a network, and nothing gives its length",
                    WORD_SHOWN(address));
    if (columns->slashed && columns->delimiter == ' ' &&
        (size_t)(address.start - row) >= columns->address_end)
        return fail("'%.*s' stands to the right of the prefixes, and may be a next hop",
                    WORD_SHOWN(address));
    const char *rest = row;
    struct word before = {"", 0};
    for (struct word word = word_next(&rest); word.size; before = word, word = word_next(&rest))
        if (word.start != address.start && could_extend(columns, row, before, word, host))
            return fail_ambiguous(address, word);
    return true;
}

static bool add_range(struct word first_word, struct word last_word, struct route_file *file)
{
    struct destination first, last;
    if (word_has(first_word, '/') || word_has(last_word, '/'))
        return fail("a range goes from one address to another, and has no '/'");
    return destination_parse(first_word, &first) && destination_parse(last_word, &last) &&
           route_file_add_range(file, &first, &last);
}

static bool add_address(const struct columns *columns, const char *row, struct word address,
                        struct route_file *file)
{
    struct destination destination;
    if (!destination_parse(address, &destination))
        return false;
    if (word_has(address, '/'))
        return route_file_add(file, &destination);
    if (columns->extent == EXTENT_NONE)
        return check_host(columns, row, address, &destination) &&
               route_file_add(file, &destination);
    struct word extent = column_word(columns, row, columns->extent_column);
    if (columns->extent == EXTENT_LAST)
        return add_range(address, extent, file);
    if (extent.size > 2 &&
        memchr(extent.start, '.', extent.size) == extent.start + extent.size - 2 &&
        extent.start[extent.size - 1] == '0')
        extent.size -= 2; /* a data frame writes 24 as "24.0" */
    if (columns->extent == EXTENT_COUNT)
        return route_file_add_block(file, &destination, extent);
    if (!destination_parse_length(extent, &destination))
        return false;
    if (columns->extent == EXTENT_UNTITLED_LENGTH && destination_has_host_bits(&destination) &&
        !(columns->pfx2as && file->ipv4.count + file->ipv6.count))
        return fail_ambiguous(address, extent);
    return route_file_add(file, &destination);
}

/* A row of nothing but prefixes, under no header, is a list. Otherwise only one column counts. */
static bool add_further_prefixes(const struct columns *columns, const char *row,
                                 struct word address, struct route_file *file)
{
    size_t words = 0, prefixes = 0;
    const char *rest = row;
    for (struct word word = word_next(&rest); word.size; word = word_next(&rest), words++)
        prefixes +=
            word.start != address.start && word_has(word, '/') && word_resembles_address(word);
    if (prefixes + 1 < words || (columns->has_header && columns->delimiter != ' ')) {
        file->counts[ENTRY_OTHER_COLUMN] += prefixes;
        return true;
    }
    struct destination destination;
    for (struct word word = word_next(&row); word.size; word = word_next(&row))
        if (word.start != address.start &&
            !(destination_parse(word, &destination) && route_file_add(file, &destination)))
            return false;
    return true;
}

bool row_read(const struct columns *columns, const char *row, struct route_file *file)
{
    struct word address = column_word(columns, row, columns->address);
    if (!address.size)
        return fail("column %zu is empty, where the first row has its prefix",
                    columns->address + 1);
    if (address.start == row && !row[address.size] && !word_has(address, '-'))
        return add_address(columns, row, address, file);
    struct word last =
        word_resembles_address(address) ? word_split_range(&address) : (struct word){0};
    return (last.size ? add_range(address, last, file)
                      : add_address(columns, row, address, file)) &&
           add_further_prefixes(columns, row, address, file);
}
