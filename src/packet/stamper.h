/* The fields that change from frame to frame: written by the sender, and worked out again by the
 * receiver to check each frame that returns.
 *
 * The signature is three 32-bit words in the tester's byte order: the frame's number, the time it
 * was sent, and a check word. That word's low 8 bits name the trial and the stream, and its other
 * 24 are a hash of the number, the time and the whole trial number. */
#pragma once

#include "addresses.h"
#include "common/random.h"
#include "flow_table.h"
#include "ports.h"

enum { STREAM_BITS = 6, STREAMS_MAX = 1 << STREAM_BITS };

struct stamper {
    struct frame_template frame;
    struct address_pair addresses; /* its holder frees these */
    struct port_sampler ports;
    struct lookahead ahead;  /* for the next burst; its prefixes arrive while the port works */
    uint32_t lengths[BATCH]; /* of the frames last stamped, if they are of a mix */
    uint32_t check_key, check_id;
    uint32_t first_flow, flows; /* frame N is of flow first_flow + N % flows, unless flows is 0 */
    bool replies;               /* its frames go back along those flows, */
    const struct flow_table *requests; /* as this has seen them arrive; its holder sets it */
};

/* One of several senders that share a stream, each with numbers of its own. */
struct share {
    unsigned index, count;
};

/* The Ith of `count` near-equal parts of `whole`. */
static inline uint64_t share_of(uint64_t whole, struct share share)
{
    return whole / share.count + (share.index < whole % share.count);
}

/* The parts before that one, together. */
static inline uint64_t share_start(uint64_t whole, struct share share)
{
    uint64_t larger = whole % share.count;
    return whole / share.count * share.index + (share.index < larger ? share.index : larger);
}

/* The signatures of a batch of frames. */
struct signatures {
    uint32_t numbers[BATCH], times[BATCH];
} CACHE_ALIGNED;

/* `description` has the members of a shape, of an address pair, "gateway_mac" and perhaps
 * "replies". */
bool stamper_prepare(struct stamper *stamper, const json_t *description,
                     const struct address_sets *sets, const struct space *space,
                     struct ether_addr source_mac, struct share share);

/* How many of `count` frames from number `first` have no route on purpose. */
size_t stamper_misses(const struct stamper *stamper, uint32_t first, size_t count);

/* How far apart in number two frames of one flow are; 0 if no two are of one flow. */
uint32_t stamper_flow_stride(const struct stamper *stamper);

/* Begins a trial. */
void stamper_set_id(struct stamper *stamper, uint32_t trial, unsigned stream);

static inline uint32_t signature_check(const struct stamper *stamper, uint32_t number,
                                       uint32_t time)
{
    return scramble(number + time * 0x9e3779b1 + stamper->check_key) << 8 | stamper->check_id;
}

/* Whether the frame has a signature of this stream and trial; if so it goes to place `index`. */
static inline bool stamp_recognize(const struct stamper *stamper, const uint8_t *data,
                                   size_t length, struct signatures *signatures, size_t index)
{
    const struct frame_template *frame = &stamper->frame;
    uint32_t number, time, check;
    if (length < frame->check_at + sizeof check)
        return false;
    memcpy(&number, data + frame->number_at, sizeof number);
    memcpy(&time, data + frame->number_at + sizeof number, sizeof time);
    memcpy(&check, data + frame->check_at, sizeof check);
    signatures->numbers[index] = number;
    signatures->times[index] = time;
    return (check & 0xff) == stamper->check_id && check == signature_check(stamper, number, time);
}
