/* A stream that sends a capture's packets in turn, in place of a template. Frame N is packet N
 * modulo their count. A packet with no room for a signature is known by its content, and only
 * counted. */
#pragma once

#include "packet/stamp.h"

struct playback {
    struct playback_frame *frames;
    uint32_t count;
    uint8_t *bytes;
    /* Ascending: of each unsigned packet as it is, and apart from what may be rewritten. */
    uint64_t *unsigned_digests, *rewritten_digests;
    size_t unsigned_count;
};

/* Replaces the playback by a recording, as packet/recording.h describes it. */
bool playback_load(struct playback *playback, const struct attachment *recording);
void playback_free(struct playback *playback);

/* Gives every frame that Ethernet header. */
void playback_address(struct playback *playback, const uint8_t *ethernet);

/* As stamp_frames(), for buffers with any content; it also gives the lengths. */
void playback_stamp(const struct playback *playback, const struct stamper *stamper, uint32_t first,
                    uint32_t time, void *const *buffers, size_t offset, size_t count,
                    uint16_t *lengths) __attribute__((nonnull));
/* Its two halves, for buffers that keep their packet. The first returns the frame's length. */
uint16_t playback_copy(const struct playback *playback, uint32_t number, uint8_t *out);
void playback_sign(const struct playback *playback, const struct stamper *stamper, uint32_t first,
                   uint32_t time, void *const *buffers, size_t offset, size_t count);

struct recognition {
    enum outcome outcome;
    bool is_signed;
    uint32_t number, time; /* if it is */
};

/* Whether the frame is one of this stream's. Its first 14 bytes do not matter. */
bool playback_recognize(const struct playback *playback, const struct stamper *stamper,
                        const uint8_t *frame, size_t length, struct recognition *found);
