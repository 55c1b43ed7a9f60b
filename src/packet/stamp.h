/* The work for each batch of frames: stamp.c writes them, and verify.c checks those that return. */
#pragma once

#include "stamper.h"

/* Makes frames `first` and on out of buffers that hold the template. Each frame starts `offset`
 * bytes past its entry in `buffers`. */
void stamp_frames(struct stamper *stamper, uint32_t first, uint32_t time, void *const *buffers,
                  size_t offset, size_t count);

enum outcome {
    OUTCOME_CORRUPTED,
    OUTCOME_INTACT,     /* as it was sent, apart from its TTL */
    OUTCOME_REWRITTEN,  /* with valid checksums, and another DSCP, ECN, ID, DF or flow label */
    OUTCOME_TRANSLATED, /* with valid checksums, and another address or port too */
};

enum { OVERREAD_BYTES = 12 }; /* the most that it reads past a frame's end */

/* The outcomes of recognized frames of the right length. Their first 14 bytes do not matter. */
void stamp_verify(const struct stamper *stamper, const struct signatures *signatures,
                  const uint8_t *const *frames, size_t count, uint8_t *outcomes);
