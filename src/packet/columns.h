/* Moves words between frames and columns. A column has one 32-bit word of each frame in a batch, so
 * that arithmetic on it vectorises. Four neighboring words move at once, since stores are scarce.
 */
#pragma once

#include <stdint.h>

#include "vector.h"

enum { GROUP_WORDS = 4, TILE_FRAMES = 8 };

typedef uint32_t word_column[BATCH];
typedef uint32_t word_group __attribute__((vector_size(4 * GROUP_WORDS), aligned(1), may_alias));
typedef uint32_t tile_row __attribute__((vector_size(4 * TILE_FRAMES), aligned(4), may_alias));

/* Between four words of eight frames, and the groups of frames I and I + 4 in row I. */
ALWAYS_INLINE void transpose(tile_row rows[GROUP_WORDS])
{
    tile_row pairs[GROUP_WORDS];
    for (size_t i = 0; i < GROUP_WORDS; i += 2) {
        pairs[i] = __builtin_shufflevector(rows[i], rows[i + 1], 0, 8, 1, 9, 4, 12, 5, 13);
        pairs[i + 1] = __builtin_shufflevector(rows[i], rows[i + 1], 2, 10, 3, 11, 6, 14, 7, 15);
    }
    for (size_t i = 0; i < 2; i++) {
        rows[2 * i] = __builtin_shufflevector(pairs[i], pairs[i + 2], 0, 1, 8, 9, 4, 5, 12, 13);
        rows[2 * i + 1] =
            __builtin_shufflevector(pairs[i], pairs[i + 2], 2, 3, 10, 11, 6, 7, 14, 15);
    }
}

/* Writes lanes `lane` and on to eight frames: for each of one or two groups, four columns at an
 * offset. A frame's stores come together, so that the CPU can merge them. */
ALWAYS_INLINE void tile_store(word_column *const columns[], const size_t offsets[],
                              const size_t groups, size_t lane, void *const frames[TILE_FRAMES])
{
    tile_row rows[2][GROUP_WORDS];
    for (size_t group = 0; group < groups; group++) {
        for (size_t i = 0; i < GROUP_WORDS; i++)
            rows[group][i] = *(const tile_row *)&columns[group][i][lane];
        transpose(rows[group]);
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < TILE_FRAMES; i++) {
        uint8_t *frame = frames[i];
        for (size_t group = 0; group < groups; group++) {
            const tile_row row = rows[group][i % GROUP_WORDS];
            *(word_group *)(frame + offsets[group]) = ((const word_group *)&row)[i / GROUP_WORDS];
        }
    }
}

ALWAYS_INLINE void tile_load(word_column *columns, size_t lane,
                             const uint8_t *const frames[TILE_FRAMES], size_t offset)
{
    tile_row rows[GROUP_WORDS];
    for (size_t i = 0; i < GROUP_WORDS; i++)
        rows[i] = __builtin_shufflevector(*(const word_group *)(frames[i] + offset),
                                          *(const word_group *)(frames[i + 4] + offset), 0, 1, 2, 3,
                                          4, 5, 6, 7);
    transpose(rows);
    for (size_t i = 0; i < GROUP_WORDS; i++)
        *(tile_row *)&columns[i][lane] = rows[i];
}

ALWAYS_INLINE void column_fill(word_column out, uint32_t value, size_t lanes)
{
    FOR_EACH_LANE(i, lanes)
        out[i] = value;
}

ALWAYS_INLINE void column_count(word_column out, uint32_t first, size_t lanes)
{
    FOR_EACH_LANE(i, lanes)
        out[i] = first++;
}
