/* A stream that sends a capture's packets in turn, in place of a template. Each is signed where it
 * lies and sent from there, so its size costs nothing. A packet with no room for a signature is
 * known by its content, and only counted. */
#pragma once

#include "known_packets.h"

/* A port must never hold this many of a sender's frames at once. */
enum { PLAYBACK_ROUND_MIN = 4096 };

struct playback_frame {
    uint64_t at : 48, length : 16;
    uint16_t checksum_at, signature_at; /* 0 where it has no room */
    uint16_t sum;                       /* of what its checksum covers, less the signature */
    uint16_t zero_checksum;
};

/* Empty when all zeros. A short capture lies in it several times over. */
struct playback {
    struct attachment memory; /* whole huge pages */
    struct playback_frame *frames;
    size_t count;
    size_t packets;     /* of the capture itself */
    uint64_t *times_ns; /* of those, from the first */
    struct known_packets unsigned_packets;
};

/* What one sender plays: its frame N is frames[N % count]. */
struct playback_part {
    const struct playback *whole;
    const struct playback_frame *frames;
    size_t count;
};

/* Replaces the playback by a recording, as packet/recording.h describes it, and takes its data,
 * which is from allocate_huge(). `counts` has "packets", and "unsigned" for some of those. */
bool playback_load(struct playback *playback, struct attachment recording, const json_t *counts,
                   unsigned senders);
void playback_free(struct playback *playback);

/* Gives every frame that Ethernet header. */
void playback_address(struct playback *playback, const uint8_t *ethernet);

/* Senders have consecutive parts of a long capture, and each the whole of a short one. */
struct playback_part playback_part(const struct playback *playback, struct share share);

/* Signs frames `first` and on, and gives where each is. */
void playback_stamp(const struct playback_part *part, const struct stamper *stamper, uint64_t first,
                    uint32_t time, size_t count, const struct playback_frame **frames);

struct recognition {
    enum outcome outcome;
    bool is_signed;
    uint32_t number, time; /* if it is */
};

/* Whether the frame is one of the `sent` so far. Its first 14 bytes do not matter. */
bool playback_recognize(const struct playback_part *part, const struct stamper *stamper,
                        uint64_t sent, const uint8_t *frame, size_t length,
                        struct recognition *found);
