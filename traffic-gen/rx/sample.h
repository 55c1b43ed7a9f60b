/* Keeps the first frames that come back in a trial, for capture=FILE. */
#pragma once

#include <rte_mbuf.h>

#include "common/channel.h"

struct sample {
    struct sampled_frame *frames;
    size_t count, wanted;
};

void sample_reset(struct sample *sample, size_t wanted);
void sample_free(struct sample *sample);

/* Takes as many as it still wants. */
void sample_add(struct sample *sample, struct rte_mbuf *const *frames, size_t count,
                uint64_t ticks);

/* Makes a pcap file whose times count from `start`. The caller frees its data. */
bool sample_pack(const struct sample *sample, uint64_t start, double ticks_per_s,
                 struct attachment *pcap);
