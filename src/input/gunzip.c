/* gzip through zlib, with every member's checksum verified. Other data passes through. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zlib.h>

#include "common/memory.h"
#include "source.h"

enum { GZIP_ONLY = 16 + MAX_WBITS };

struct gunzip {
    struct source source;
    int descriptor;
    bool sniffed, in_member;
    z_stream stream;
    unsigned char raw[1 << 16];
};

/* Reads until `least` bytes wait in the stream, or the input ends. */
static bool refill(struct gunzip *gunzip, size_t least)
{
    z_stream *stream = &gunzip->stream;
    if (!stream->avail_in)
        stream->next_in = gunzip->raw;
    while (stream->avail_in < least) {
        ssize_t got = read(gunzip->descriptor, gunzip->raw + stream->avail_in,
                           sizeof gunzip->raw - stream->avail_in);
        if (got <= 0)
            return got == 0 || fail("%m");
        stream->avail_in += (unsigned)got;
    }
    return true;
}

static bool inflate_some(struct gunzip *gunzip)
{
    int result = inflate(&gunzip->stream, Z_NO_FLUSH);
    if (result == Z_BUF_ERROR)
        return fail("truncated: the gzip data ends too soon");
    if (result != Z_OK && result != Z_STREAM_END)
        return fail("the gzip data is damaged (%s)", gunzip->stream.msg ?: zError(result));
    gunzip->in_member = result == Z_OK;
    if (!gunzip->in_member)
        inflateReset(&gunzip->stream);
    return true;
}

static ssize_t read_inflated(struct gunzip *gunzip, void *buffer, size_t size)
{
    z_stream *stream = &gunzip->stream;
    stream->next_out = buffer;
    stream->avail_out = (unsigned)size;
    while (stream->avail_out == size) {
        if (!refill(gunzip, 1))
            return -1;
        if (!stream->avail_in && !gunzip->in_member)
            break;
        if (!inflate_some(gunzip))
            return -1;
    }
    return (ssize_t)(size - stream->avail_out);
}

static ssize_t read_gunzip(struct source *source, void *buffer, size_t size)
{
    static const unsigned char magic[] = {0x1f, 0x8b, Z_DEFLATED};
    struct gunzip *gunzip = (struct gunzip *)source;
    z_stream *stream = &gunzip->stream;
    if (!refill(gunzip, gunzip->sniffed ? 1 : sizeof magic))
        return -1;
    if (!gunzip->sniffed)
        source->compressed = memcmp(gunzip->raw, magic, sizeof magic) == 0;
    gunzip->sniffed = true;
    if (source->compressed)
        return read_inflated(gunzip, buffer, size);
    size = MIN(size, stream->avail_in);
    memcpy(buffer, stream->next_in, size);
    stream->next_in += size;
    stream->avail_in -= (unsigned)size;
    return (ssize_t)size;
}

static void close_gunzip(struct source *source)
{
    inflateEnd(&((struct gunzip *)source)->stream);
    free(source);
}

struct source *source_gunzip(int descriptor)
{
    struct gunzip *gunzip = allocate(1, sizeof *gunzip);
    gunzip->source = (struct source){.read = read_gunzip, .close = close_gunzip};
    gunzip->descriptor = descriptor;
    inflateInit2(&gunzip->stream, GZIP_ONLY); /* if this fails, so does inflate() */
    return &gunzip->source;
}
