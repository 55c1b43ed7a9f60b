/* The Internet checksum. Sums are of 16-bit words as they lie in memory, in either byte order. */
#pragma once

#include <stdint.h>
#include <string.h>

static inline uint32_t checksum_halves(uint32_t word)
{
    return (word & 0xffff) + (word >> 16);
}

/* `bytes` is even, and under 128 KB. */
static inline uint32_t checksum_add(uint32_t sum, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i += 2) {
        uint16_t word;
        memcpy(&word, (const uint8_t *)data + i, 2);
        sum += word;
    }
    return sum;
}

/* The value for a checksum field. It is 0 for a sum that includes a valid field. */
static inline uint32_t checksum_finish(uint32_t sum)
{
    return checksum_halves(checksum_halves(sum)) ^ 0xffff;
}
