/* Reads a capture for replay=FILE. */
#pragma once

#include <stdio.h>

#include "common/json.h"
#include "packet/space.h"

enum { REPLAY_FRAMES_MAX = 2000000, REPLAY_BYTES_MAX = 500 << 20 };

struct replay {
    char *recording; /* as packet/recording.h describes it */
    size_t bytes;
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

/* Closes `file`. It may keep no frame. The caller frees the replay, also on failure. */
bool replay_read(FILE *file, const struct replay_request *request, struct replay *replay);
void replay_free(struct replay *replay);

/* The same for the request's file, which may be compressed. Any thread may ask, and the
 * result lasts until the program ends. */
const struct replay *replay_load(const struct replay_request *request);

/* Says how what is sent differs from the capture: a sentence, or NULL. */
char *replay_note(const struct replay *replay, const char *path);
