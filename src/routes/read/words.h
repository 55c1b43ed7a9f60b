/* Words in a line of text, and the addresses and lengths that they spell. */
#pragma once

#include "file.h"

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

/* Parses a destination and adds it to `file`. */
bool destination_add(struct word word, struct route_file *file);
