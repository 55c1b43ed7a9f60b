/* Reads a capture for replay=FILE. */
#pragma once

#include <stdio.h>

#include "input/spool.h"
#include "packet/space.h"

struct replay {
    struct attachment recording; /* as packet/recording.h describes it */
    int file;                    /* that a long one is mapped from, or 0 */
    size_t packets, unsigned_packets;
    uint64_t last_ns; /* the last packet's time, from the first */
    unsigned largest_frame_bytes;
    double mean_frame_bytes;
    /* {"frames", "ipv4", "ipv6", "kept", "unsigned", "segmented", "segments", "padded", "untagged",
     * "left_out": {CAUSE: N}} */
    json_t *counts;
};

struct replay_request {
    const char *path;
    struct space space;
    unsigned frame_bytes_max;
};

/* Closes `file`, and writes the recording to the spool. It may keep no frame. The caller releases
 * the counts, also on failure. */
bool replay_read(FILE *file, const struct replay_request *request, struct replay *replay,
                 struct spool *recording);

/* The same for the request's file, which may be compressed. Any thread may ask, and the
 * result lasts until the program ends. */
const struct replay *replay_load(const struct replay_request *request);

/* What a generator needs to hold it. */
double replay_memory_bytes(const struct replay *replay);
/* How many packets are due within that time at their own pace, going round if need be. */
uint64_t replay_packets_within(const struct replay *replay, double span_ns);

/* Says how what is sent differs from the capture: a sentence, or NULL. */
char *replay_note(const struct replay *replay, const char *path);
