#include "capture_file.h"

#include <pcap/pcap.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/clock.h"
#include "common/memory.h"

struct capture_file {
    pcap_dumper_t *dumper;
    char *path;
    char buffer[1 << 18];
};

struct capture_file *capture_file_create(int descriptor, const char *path)
{
    FILE *stream = fdopen(dup(descriptor), "w");
    if (!stream) {
        failure_set("cannot write %s: %m", path);
        return NULL;
    }
    struct capture_file *file = allocate(1, sizeof *file);
    setvbuf(stream, file->buffer, _IOFBF, sizeof file->buffer);
    pcap_t *format =
        pcap_open_dead_with_tstamp_precision(DLT_EN10MB, UINT16_MAX, PCAP_TSTAMP_PRECISION_NANO);
    file->dumper = pcap_dump_fopen(format, stream); /* only buffers the header, so it can't fail */
    file->path = format_text("%s", path);
    pcap_close(format);
    return file;
}

void capture_file_write(struct capture_file *file, const uint8_t *frame, size_t length,
                        uint64_t time_ns)
{
    struct pcap_pkthdr header = {
        .ts = {(time_t)(time_ns / SECOND_NS), (suseconds_t)(time_ns % SECOND_NS)},
        .caplen = (uint32_t)length,
        .len = (uint32_t)length,
    };
    pcap_dump((u_char *)file->dumper, &header, frame);
}

bool capture_file_flush(struct capture_file *file)
{
    return (pcap_dump_flush(file->dumper) == 0 && !ferror(pcap_dump_file(file->dumper))) ||
           fail("cannot write %s: %m", file->path);
}

void capture_file_close(struct capture_file *file)
{
    pcap_dump_close(file->dumper);
    free(file->path);
    free(file);
}
