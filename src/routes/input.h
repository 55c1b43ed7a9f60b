/* The bytes of a file or pipe, decompressed, through a window of bounded size. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { INPUT_WINDOW_BYTES = 1 << 18 };

struct bytes {
    char *data; /* may be written to, as may the byte after the last */
    size_t size;
};

struct input;

/* The descriptor stays the caller's. */
struct input *input_open(int descriptor);
void input_close(struct input **input);

/* Gives the unread bytes at hand: at least `least` (at most a window), unless the input ends first.
 * They are valid until the next peek. Fails where compressed data is cut short or damaged. */
bool input_peek(struct input *input, size_t least, struct bytes *bytes);

/* Passes over bytes that the last peek gave. */
void input_consume(struct input *input, size_t count);

/* How many decompressed bytes have been consumed. */
uint64_t input_offset(const struct input *input);
