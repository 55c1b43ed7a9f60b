/* Streams of bytes: a descriptor, and the decompression that is layered on it. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

/* Each kind of source has this as its first member. */
struct source {
    /* Gives up to `size` bytes, 0 at the end, or -1 having called fail(). */
    ssize_t (*read)(struct source *source, void *buffer, size_t size);
    void (*close)(struct source *source);
    bool compressed; /* known after the first read */
};

/* The bytes of `descriptor`, which stays the caller's, inflated if they are gzip's.
 * libarchive could do that too, but it ignores the checksum and so passes damaged data. */
struct source *source_gunzip(int descriptor);

/* The same with any compression, or the one file in a zip or tar archive. Reading fails where
 * the data is cut short or damaged. */
struct source *source_unpack(int descriptor);

/* Opens a file that is not a folder, or gives -1. The message does not name it. */
int source_open(const char *path);

static inline void source_close(struct source **source)
{
    (*source)->close(*source);
}
