#include "words.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "common/fail.h"

#define WORD_BREAKS " \t,;|\"'"

struct word word_next(const char **cursor)
{
    struct word word = {.start = *cursor + strspn(*cursor, WORD_BREAKS)};
    word.size = strcspn(word.start, WORD_BREAKS "#");
    *cursor = word.start + word.size;
    return word;
}

bool word_is(struct word word, const char *text)
{
    return word.size ? *word.start == *text && strncmp(word.start, text, word.size) == 0 &&
                           !text[word.size]
                     : !*text;
}

bool word_has(struct word word, char character)
{
    return memchr(word.start, character, word.size) != NULL;
}

bool word_among(struct word word, const char *const *texts)
{
    while (*texts && !word_is(word, *texts))
        texts++;
    return *texts != NULL;
}

static size_t occurrences(struct word word, char character)
{
    size_t count = 0;
    for (size_t i = 0; i < word.size; i++)
        count += word.start[i] == character;
    return count;
}

/* Dates, times, versions and paths, which titles are full of, must not pass. */
bool word_resembles_address(struct word word)
{
    size_t dots = occurrences(word, '.'), colons = occurrences(word, ':');
    size_t slashes = occurrences(word, '/');
    if (!word.size || slashes > 1)
        return false;
    if (isdigit((unsigned char)word.start[0]) ? dots >= 3 || (dots && slashes)
                                              : dots >= 3 && slashes)
        return true;
    if (!isxdigit((unsigned char)word.start[0]) && word.start[0] != ':')
        return false;
    return colons >= 7 || (colons >= 2 && slashes) || memmem(word.start, word.size, "::", 2);
}

static bool scan_address(struct word word, int family, address_bits *bits)
{
    char text[INET6_ADDRSTRLEN];
    struct prefix address = {0};
    if (word.size >= sizeof text)
        return false;
    *(char *)mempcpy(text, word.start, word.size) = 0;
    if (inet_pton(socket_family(family), text, address.address) != 1)
        return false;
    *bits = prefix_bits(&address);
    return true;
}

static bool scan_length(struct word word, int family, unsigned *length)
{
    address_bits mask;
    if (family == 4 && word.size > 3 && scan_address(word, 4, &mask)) {
        *length = (unsigned)__builtin_popcount((uint32_t)(mask >> 96));
        return mask == length_mask(*length);
    }
    if (word.size < 1 || word.size > 3)
        return false;
    *length = 0;
    for (size_t i = 0; i < word.size; i++) {
        if (!isdigit((unsigned char)word.start[i]))
            return false;
        *length = *length * 10 + (unsigned)(word.start[i] - '0');
    }
    return *length <= family_bits(family);
}

bool destination_parse_length(struct word word, struct destination *destination)
{
    return scan_length(word, destination->family, &destination->length) ||
           fail("'%.*s' is not an IPv%d prefix length, from 0 to %u", WORD_SHOWN(word),
                destination->family, family_bits(destination->family));
}

bool destination_parse(struct word word, struct destination *destination)
{
    const char *slash = memchr(word.start, '/', word.size);
    struct word address = {word.start, slash ? (size_t)(slash - word.start) : word.size};
    destination->family = word_has(address, ':') ? 6 : 4;
    destination->length = family_bits(destination->family);
    if (!scan_address(address, destination->family, &destination->bits))
        return fail("'%.*s' is not an IPv4 or IPv6 prefix", WORD_SHOWN(word));
    if (!slash)
        return true;
    struct word length = {slash + 1, word.size - address.size - 1};
    return destination_parse_length(length, destination) ||
           fail_context("'%.*s'", WORD_SHOWN(word));
}

struct word word_first_address(const char *line)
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

double word_number(struct word word)
{
    char *end;
    double value = strtod(word.start, &end);
    return word.size && end == word.start + word.size && value == floor(value) ? value : -1;
}

bool word_could_be_length(struct word word, struct destination address)
{
    double number = word_number(word);
    if (number < 0 || number >= family_bits(address.family))
        return false;
    address.length = (unsigned)number;
    return !destination_has_host_bits(&address);
}

struct word word_split_range(struct word *address)
{
    const char *dash = memchr(address->start, '-', address->size);
    const char *end = address->start + address->size;
    if (!dash)
        return word_is(word_next(&end), "-") &&
                       word_resembles_address(word_next(&(const char *){end}))
                   ? word_next(&end)
                   : (struct word){"", 0};
    address->size = (size_t)(dash - address->start);
    return dash + 1 < end ? (struct word){dash + 1, (size_t)(end - dash - 1)}
                          : (struct word){dash, 1};
}
