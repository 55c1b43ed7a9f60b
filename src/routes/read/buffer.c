#include "buffer.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { WINDOW_BYTES = 2 * BUFFER_PEEK_MAX };

struct buffer buffer_make(struct source *source)
{
    char *window = reallocate(NULL, WINDOW_BYTES + 1, 1);
    window[0] = 0;
    return (struct buffer){.source = source, .window = window, .next = window};
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->window);
}

bool buffer_refill(struct buffer *buffer, size_t least)
{
    if (!buffer->ended)
        buffer->next = memmove(buffer->window, buffer->next, buffer->size);
    while (buffer->size < least && !buffer->ended) {
        ssize_t got = buffer->source->read(buffer->source, buffer->next + buffer->size,
                                           WINDOW_BYTES - buffer->size);
        buffer->failed = got < 0;
        if (buffer->failed && buffer->offset + buffer->size)
            failure_prepend("past byte %" PRIu64 " of its content", buffer->offset + buffer->size);
        if (buffer->failed)
            return false;
        buffer->ended = got == 0;
        buffer->size += (size_t)got;
        buffer->next[buffer->size] = 0;
    }
    return true;
}
