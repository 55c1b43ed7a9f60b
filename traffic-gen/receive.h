/* Takes frames from a port and accounts for each one. */
#pragma once

#include "stream.h"

/* The frames on one port that belong to no stream. */
struct other_frames {
    uint64_t discovery; /* ARP and ND */
    uint64_t answered;  /* of those */
    uint64_t stray;
    uint64_t mangled; /* strays that look like a test frame whose signature was destroyed */
};

/* Handles one burst, and returns its size. The signature's time is rte_rdtsc() >> `time_shift`. */
size_t receive_burst(struct port *port, struct stream *streams, size_t stream_count,
                     unsigned time_shift, struct other_frames *others);
