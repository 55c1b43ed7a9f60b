/* A window of bounded size onto a source, so that a file of any size needs little memory. */
#pragma once

#include <stdint.h>

#include "source.h"

enum { INPUT_PEEK_MAX = 1 << 17 };

struct input {
    char *next;      /* the unread bytes at hand; they may be written to, and a 0 follows them */
    size_t size;     /* how many there are */
    uint64_t offset; /* of `next` in the source */
    struct source *source;
    bool ended, failed;
    char *window;
};

struct input input_make(struct source *source);
void input_free(struct input *input);

bool input_refill(struct input *input, size_t least);

/* Brings at least `least` bytes to hand, unless the source ends first. It may move them. */
static inline bool input_peek(struct input *input, size_t least)
{
    return input->size >= least || input_refill(input, least);
}

/* Passes over bytes that are at hand. */
static inline void input_consume(struct input *input, size_t count)
{
    input->next += count;
    input->size -= count;
    input->offset += count;
}
