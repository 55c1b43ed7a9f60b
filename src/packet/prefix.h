/* An IPv4 or IPv6 prefix. The family (4 or 6) is kept by whatever holds the prefix. */
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* An address as a number, aligned left: an IPv4 address is the top 32 bits. */
typedef unsigned __int128 address_bits;

/* Bytes only, so that an array of these can go to an agent as it is, and memcmp() orders them. */
struct prefix {
    uint8_t address[16]; /* network order, with zeros past `length` */
    uint8_t length;
};

enum { PREFIX_TEXT_BYTES = 52 };

static inline unsigned family_bits(int family)
{
    return family == 4 ? 32 : 128;
}

static inline address_bits length_mask(unsigned length)
{
    return length ? ~(address_bits)0 << (128 - length) : 0;
}

static inline address_bits prefix_bits(const struct prefix *prefix)
{
    uint64_t halves[2];
    memcpy(halves, prefix->address, sizeof halves);
    return (address_bits)be64toh(halves[0]) << 64 | be64toh(halves[1]);
}

/* Bits past `length` are dropped. */
static inline struct prefix prefix_make(address_bits bits, unsigned length)
{
    bits &= length_mask(length);
    uint64_t halves[2] = {htobe64((uint64_t)(bits >> 64)), htobe64((uint64_t)bits)};
    struct prefix prefix = {.length = (uint8_t)length};
    memcpy(prefix.address, halves, sizeof halves);
    return prefix;
}

static inline bool prefix_contains(const struct prefix *outer, const struct prefix *inner)
{
    return outer->length <= inner->length &&
           (prefix_bits(inner) & length_mask(outer->length)) == prefix_bits(outer);
}

/* Writes "ADDRESS/LENGTH" into `text` and returns it. */
const char *prefix_format(const struct prefix *prefix, int family, char text[PREFIX_TEXT_BYTES]);

/* AF_INET or AF_INET6. */
int socket_family(int family);

/* Reads what prefix_format() writes. */
bool prefix_parse(const char *text, int family, struct prefix *prefix);
