#include "sample.h"

#include <stdlib.h>
#include <sys/mman.h>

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

static json_t *in_hexadecimal(const char *path)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *out = open_memstream(&text, &length);
    for (int byte; file && (byte = getc(file)) != EOF;)
        fprintf(out, "%02x", byte);
    fclose(out);
    return json_string(text);
}

json_t *sample_report(const struct sample *sample, uint64_t start, double ticks_per_s)
{
    AUTO_CLOSE int memory = memfd_create("sample", MFD_CLOEXEC);
    AUTO_FREE char *path = format_text("/proc/self/fd/%d", memory);
    struct capture_file *file = capture_file_create(path);
    if (!file)
        return NULL;
    for (const struct sampled_frame *frame = sample->frames; frame < sample->frames + sample->count;
         frame++)
        capture_file_write(file, frame->bytes, frame->length,
                           (uint64_t)((double)(frame->ticks - start) * 1e9 / ticks_per_s));
    capture_file_close(file);
    return in_hexadecimal(path);
}
