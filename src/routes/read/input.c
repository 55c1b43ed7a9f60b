#include "input.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

enum { WINDOW_BYTES = 2 * INPUT_PEEK_MAX };

struct input input_make(struct source *source)
{
    char *window = reallocate(NULL, WINDOW_BYTES + 1, 1);
    window[0] = 0;
    return (struct input){.source = source, .window = window, .next = window};
}

void input_free(struct input *input)
{
    free(input->window);
}

bool input_refill(struct input *input, size_t least)
{
    if (!input->ended)
        input->next = memmove(input->window, input->next, input->size);
    while (input->size < least && !input->ended) {
        ssize_t got = input->source->read(input->source, input->next + input->size,
                                          WINDOW_BYTES - input->size);
        input->failed = got < 0;
        if (input->failed && input->offset + input->size)
            failure_prepend("past byte %" PRIu64 " of its content", input->offset + input->size);
        if (input->failed)
            return false;
        input->ended = got == 0;
        input->size += (size_t)got;
        input->next[input->size] = 0;
    }
    return true;
}
