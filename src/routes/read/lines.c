/* Text with a route on each line. The first line that holds an address decides the format, and the
 * lines above it are titles. After it, every line must be a route, a comment or blank. */
#include <stdlib.h>

#include "columns.h"
#include "common/memory.h"
#include "iproute.h"
#include "readers.h"

enum { TITLE_LINES_MAX = 20, BGPDUMP_PREFIX_FIELD = 5 };

struct reader {
    struct route_file *file;
    bool (*read_line)(const struct reader *reader, const char *line); /* NULL among the titles */
    struct columns columns;
    char *header; /* the last of the titles */
    bool unended; /* the line is the last, and has no newline */
};

static bool is_bgpdump(const char *line)
{
    return strchr(line, '|') &&
           (strncmp(line, "TABLE_DUMP", 10) == 0 || strncmp(line, "BGP4MP", 6) == 0);
}

/* TYPE|TIME|B|PEER|PEER AS|PREFIX|...| */
static bool read_bgpdump(const struct reader *reader, const char *line)
{
    if (strncmp(line, "BGP4MP", 6) == 0)
        return fail(UPDATES_REFUSAL);
    if (reader->unended && line[strlen(line) - 1] != '|')
        return fail("truncated: the file ends inside it");
    const struct columns columns = {.delimiter = '|', .address = BGPDUMP_PREFIX_FIELD};
    return columns_read_row(&columns, line, reader->file);
}

static bool read_iproute(const struct reader *reader, const char *line)
{
    return iproute_read_line(line, reader->file);
}

static bool read_row(const struct reader *reader, const char *line)
{
    /* Files that were joined together repeat their header. */
    if (reader->header && strcmp(line, reader->header) == 0)
        return true;
    return columns_read_row(&reader->columns, line, reader->file);
}

static bool note_title(struct reader *reader, const char *line)
{
    free(reader->header);
    reader->header = format_text("%s", line);
    return ++reader->file->titles <= TITLE_LINES_MAX ||
           fail("no prefix so far, so this is not a route table in a known format");
}

static bool choose_format(struct reader *reader, const char *line)
{
    if (is_bgpdump(line)) {
        reader->file->format = "bgpdump -m";
        reader->read_line = read_bgpdump;
    } else if (iproute_recognize(line)) {
        reader->file->format = "ip route";
        reader->read_line = read_iproute;
    } else if (columns_recognize(line)) {
        if (!columns_choose(line, reader->header ?: "", &reader->columns))
            return false;
        reader->file->format = reader->columns.pfx2as ? "pfx2as" : "prefix list";
        reader->read_line = read_row;
    } else {
        return note_title(reader, line);
    }
    return reader->read_line(reader, line);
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
    reader->unended = size == buffer->size;
    if (!reader->unended && !line[size])
        return fail("binary data, which is neither text nor MRT");
    buffer_consume(buffer,
                   size + !reader->unended + (line[size] == '\r' && line[size + 1] == '\n'));
    line[size] = 0;
    if (is_blank_or_comment(line))
        return true;
    return reader->read_line ? reader->read_line(reader, line) : choose_format(reader, line);
}

static void reader_free(struct reader *reader)
{
    free(reader->header);
}

bool lines_read(struct buffer *buffer, struct route_file *file)
{
    AUTO(reader_free) struct reader reader = {.file = file};
    for (size_t number = 1; buffer_peek(buffer, LINE_BYTES_MAX + 2); number++) {
        if (!buffer->size)
            return true;
        if (!read_line(&reader, buffer))
            return fail_context("line %zu", number);
    }
    return false;
}
