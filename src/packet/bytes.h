/* Unaligned words of a frame. Those without "be" are taken as they lie in memory. */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "vector.h"

ALWAYS_INLINE uint32_t load16(const uint8_t *at)
{
    uint16_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

ALWAYS_INLINE uint32_t load32(const uint8_t *at)
{
    uint32_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

ALWAYS_INLINE uint64_t load64(const uint8_t *at)
{
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return value;
}

ALWAYS_INLINE uint32_t load_be16(const uint8_t *at)
{
    return be16toh((uint16_t)load16(at));
}

ALWAYS_INLINE uint32_t load_be32(const uint8_t *at)
{
    return be32toh(load32(at));
}

ALWAYS_INLINE void store16(uint8_t *at, uint32_t value)
{
    memcpy(at, &(uint16_t){(uint16_t)value}, 2);
}

ALWAYS_INLINE void store32(uint8_t *at, uint32_t value)
{
    memcpy(at, &value, sizeof value);
}
