/* Text with a route on each line. The first line that a format recognises decides, and the lines
 * above it are titles. */
#include <stdlib.h>

#include "common/memory.h"
#include "formats.h"
#include "readers.h"
#include "rows.h"

enum { TITLE_LINES_MAX = 20 };

struct reader {
    struct text_state state;
    const struct text_format *format; /* NULL among the titles */
};

static bool has_address(const char *line)
{
    return word_first_address(line).size;
}

/* Every line must be a row, but files that were joined together repeat their header. */
static bool read_row(struct text_state *state, const char *line)
{
    return (state->header && strcmp(line, state->header) == 0) ||
           row_read(&state->columns, line, state->file);
}

static const struct text_format format_list = {"prefix list", has_address, read_row};

static bool note_title(struct text_state *state, const char *line)
{
    free(state->header);
    state->header = format_text("%s", line);
    return ++state->file->counts[ENTRY_TITLE] <= TITLE_LINES_MAX ||
           fail("no prefix so far, so this is not a route table in a known format");
}

static bool choose_format(struct reader *reader, const char *line)
{
    static const struct text_format *const formats[] = {
        &format_bgpdump, &format_delegations, &format_bird, &format_zebra,
        &format_bgp,     &format_iproute,     &format_list};
    struct text_state *state = &reader->state;
    for (size_t i = 0; i < COUNT_OF(formats) && !reader->format; i++)
        reader->format = formats[i]->recognize(line) ? formats[i] : NULL;
    if (!reader->format)
        return note_title(state, line);
    if (reader->format == &format_list &&
        !columns_choose(line, state->header ?: "", &state->columns))
        return false;
    state->file->format = state->columns.pfx2as ? "pfx2as" : reader->format->name;
    return reader->format->read_line(state, line);
}

static bool is_blank_or_comment(const char *line)
{
    line += strspn(line, " \t");
    if (*line == '!' || *line == '%' || strncmp(line, "//", 2) == 0 || strncmp(line, "; ", 2) == 0)
        return true;
    line += strspn(line, " \t,;|\"\x1a"); /* a spreadsheet's empty row, or DOS's end of file */
    return !*line || *line == '#';
}

static bool read_line(struct reader *reader, struct buffer *buffer)
{
    char *line = buffer->next;
    size_t size = strcspn(line, "\r\n");
    if (size > LINE_BYTES_MAX)
        return fail("longer than %d bytes, which is the limit", LINE_BYTES_MAX);
    reader->state.unended = size == buffer->size;
    if (!reader->state.unended && !line[size])
        return fail("binary data, which is neither text nor MRT");
    buffer_consume(buffer,
                   size + !reader->state.unended + (line[size] == '\r' && line[size + 1] == '\n'));
    line[size] = 0;
    if (is_blank_or_comment(line))
        return true;
    return reader->format ? reader->format->read_line(&reader->state, line)
                          : choose_format(reader, line);
}

static bool may_be_a_dump(const struct reader *reader)
{
    const struct columns *columns = &reader->state.columns;
    return reader->format != &format_list ||
           (columns->delimiter == ' ' &&
            (reader->state.header || columns->address || columns->has_other_address));
}

static void reader_free(struct reader *reader)
{
    free(reader->state.header);
}

bool lines_read(struct buffer *buffer, struct route_file *file)
{
    AUTO(reader_free) struct reader reader = {.state.file = file};
    for (size_t number = 1; buffer_peek(buffer, LINE_BYTES_MAX + 2); number++) {
        if (!buffer->size)
            return route_file_add_route(file, &reader.state.route);
        if (read_line(&reader, buffer))
            continue;
        if (may_be_a_dump(&reader))
            failure_append("; " LIST_ADVICE);
        return fail_context("line %zu", number);
    }
    return false;
}
