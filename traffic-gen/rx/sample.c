#include "sample.h"

#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/memory.h"
#include "packet/template.h"
#include "port/capture_file.h"

struct sampled_frame {
    uint64_t ticks;
    size_t length;
    uint8_t bytes[FRAME_BYTES_MAX];
};

void sample_reset(struct sample *sample, size_t wanted)
{
    free(sample->frames);
    *sample = (struct sample){allocate(wanted, sizeof *sample->frames), 0, wanted};
    for (size_t i = 0; i < wanted; i++) /* so that the first page of each is there in time */
        sample->frames[i].length = 1;
}

void sample_free(struct sample *sample)
{
    free(sample->frames);
}

void sample_add(struct sample *sample, struct rte_mbuf *const *frames, size_t count, uint64_t ticks)
{
    for (size_t i = 0; i < count && sample->count < sample->wanted; i++) {
        struct sampled_frame *frame = &sample->frames[sample->count++];
        frame->ticks = ticks;
        frame->length = RTE_MIN(frames[i]->data_len, sizeof frame->bytes);
        memcpy(frame->bytes, rte_pktmbuf_mtod(frames[i], void *), frame->length);
    }
}

bool sample_pack(const struct sample *sample, uint64_t start, double ticks_per_s,
                 struct attachment *pcap)
{
    AUTO_CLOSE int memory = memfd_create("sample", MFD_CLOEXEC);
    struct capture_file *file = capture_file_create(memory, "the sample");
    if (!file)
        return false;
    for (const struct sampled_frame *frame = sample->frames; frame < sample->frames + sample->count;
         frame++)
        capture_file_write(file, frame->bytes, frame->length,
                           (uint64_t)((double)(frame->ticks - start) * 1e9 / ticks_per_s));
    capture_file_close(file);
    size_t bytes = (size_t)lseek(memory, 0, SEEK_END);
    *pcap = (struct attachment){allocate(bytes, 1), bytes};
    return pread(memory, pcap->data, bytes, 0) == (ssize_t)bytes ||
           fail("cannot read the sample: %m");
}
