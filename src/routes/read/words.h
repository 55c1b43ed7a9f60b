/* Words in a line of text, and the addresses and lengths that they spell. */
#pragma once

#include <stddef.h>

#include "packet/prefix.h"

/* Part of a string, which is not ended by a 0. */
struct word {
    const char *start;
    size_t size;
};

/* For "%.*s" in a message, which shows only the start of a long word. */
#define WORD_SHOWN(word) (int)((word).size < 60 ? (word).size : 60), (word).start

/* The next word at `*cursor`, which moves past it. Blanks, quotes and any of ",;|" part words.
 * It is empty at the end of the line, and at a comment. */
struct word word_next(const char **cursor);

bool word_is(struct word word, const char *text);
bool word_has(struct word word, char character);
/* Whether it is one of `texts`, which end with NULL. */
bool word_among(struct word word, const char *const *texts);

/* Whether it was meant as an address or a prefix, even a faulty one. */
bool word_resembles_address(struct word word);

/* The first word that resembles a prefix, or else an address; empty if there is neither. */
struct word word_first_address(const char *line);
/* The far end of "FIRST-LAST" or "FIRST - LAST", whose start `address` becomes; or an empty word.
 */
struct word word_split_range(struct word *address);
/* A whole number, or else -1. "2.4e1" and the like count, so that they are refused and not taken
 * for something else. */
double word_number(struct word word);

/* A destination as it was written: `bits` may go on past `length`. */
struct destination {
    int family;
    address_bits bits;
    unsigned length;
};

/* "ADDRESS/LENGTH", "ADDRESS/NETMASK", or an address alone, which has the full length. */
bool destination_parse(struct word word, struct destination *destination);
/* Replaces the length with a number or an IPv4 netmask. */
bool destination_parse_length(struct word word, struct destination *destination);

/* Whether the word is a number that would make a network of the address, with no bit cut off. */
bool word_could_be_length(struct word word, struct destination address);

static inline bool destination_has_host_bits(const struct destination *destination)
{
    return (destination->bits & ~length_mask(destination->length)) != 0;
}

static inline uint8_t destination_last_byte(const struct destination *address)
{
    return (uint8_t)(address->bits >> (128 - family_bits(address->family)));
}
