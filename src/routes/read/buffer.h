/* A window of bounded size onto a source, so that a file of any size needs little memory. */
#pragma once

#include <stdint.h>

#include "input/source.h"

enum { BUFFER_PEEK_MAX = 1 << 17 };

struct buffer {
    char *next;      /* the unread bytes at hand; they may be written to, and a 0 follows them */
    size_t size;     /* how many there are */
    uint64_t offset; /* of `next` in the source */
    struct source *source;
    bool ended, failed;
    char *window;
};

struct buffer buffer_make(struct source *source);
void buffer_free(struct buffer *buffer);

bool buffer_refill(struct buffer *buffer, size_t least);

/* Brings at least `least` bytes to hand, unless the source ends first. It may move them. */
static inline bool buffer_peek(struct buffer *buffer, size_t least)
{
    return buffer->size >= least || buffer_refill(buffer, least);
}

/* Passes over bytes that are at hand. */
static inline void buffer_consume(struct buffer *buffer, size_t count)
{
    buffer->next += count;
    buffer->size -= count;
    buffer->offset += count;
}
