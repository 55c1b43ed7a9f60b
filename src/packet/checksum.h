/* The Internet checksum. Sums are of 16-bit words as they lie in memory, in either byte order. */
#pragma once

#include <stdbool.h>

#include "bytes.h"

static inline uint32_t checksum_halves(uint32_t word)
{
    return (word & 0xffff) + (word >> 16);
}

/* `bytes` is even, and under 128 KB. */
static inline uint32_t checksum_add(uint32_t sum, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += 2)
        sum += load16((const uint8_t *)data + i);
    return sum;
}

/* The value for a checksum field. It is 0 for a sum that includes a valid field. */
static inline uint32_t checksum_finish(uint32_t sum)
{
    return checksum_halves(checksum_halves(sum)) ^ 0xffff;
}

/* A faster sum, of any number of bytes, for checksum_holds(). */
static inline uint64_t checksum_add_wide(uint64_t sum, const uint8_t *data, size_t bytes)
{
    size_t at = 0;
    for (; at + 4 <= bytes; at += 4)
        sum += load32(data + at);
    if (bytes & 2)
        sum += load16(data + at);
    return bytes & 1 ? sum + load16((const uint8_t[]){data[bytes - 1], 0}) : sum;
}

/* Whether a sum of words of 16 or 32 bits includes a valid field. */
static inline bool checksum_holds(uint64_t sum)
{
    return sum % 0xffff == 0;
}
