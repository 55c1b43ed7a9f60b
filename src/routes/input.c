#include "input.h"

#include <archive.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"

struct input {
    struct archive *archive;
    bool ended;
    uint64_t offset;
    size_t start, end;
    char window[INPUT_WINDOW_BYTES + 1];
};

struct input *input_open(int descriptor)
{
    struct input *input = allocate(1, sizeof *input);
    struct archive_entry *entry;
    input->archive = archive_read_new();
    archive_read_support_filter_all(input->archive);
    archive_read_support_format_raw(input->archive);
    if (archive_read_open_fd(input->archive, descriptor, 1 << 16) != ARCHIVE_OK ||
        archive_read_next_header(input->archive, &entry) != ARCHIVE_OK) {
        failure_set("%s", archive_error_string(input->archive));
        input_close(&input);
    }
    return input;
}

void input_close(struct input **input)
{
    if (*input)
        archive_read_free((*input)->archive);
    free(*input);
    *input = NULL;
}

bool input_peek(struct input *input, size_t least, struct bytes *bytes)
{
    while (input->end - input->start < least && !input->ended) {
        input->end -= input->start;
        memmove(input->window, input->window + input->start, input->end);
        input->start = 0;
        la_ssize_t got = archive_read_data(input->archive, input->window + input->end,
                                           INPUT_WINDOW_BYTES - input->end);
        if (got < 0)
            return fail("%s", archive_error_string(input->archive));
        input->ended = got == 0;
        input->end += (size_t)got;
    }
    *bytes = (struct bytes){input->window + input->start, input->end - input->start};
    return true;
}

void input_consume(struct input *input, size_t count)
{
    input->start += count;
    input->offset += count;
}

uint64_t input_offset(const struct input *input)
{
    return input->offset;
}
