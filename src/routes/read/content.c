#include "content.h"

#include "common/memory.h"
#include "readers.h"

enum { SNIFF_BYTES = 4096, GAP_MB_MAX = 64, UNPACKED_GB_MAX = 16, DAMAGE_SEARCH_BYTES = 1 << 25 };

/* A small compressed file can hold days of reading, so each new route must come soon. */
struct limited_source {
    struct source source;
    struct source *inner;
    const struct route_file *file;
    size_t routes;
    uint64_t bytes, last_route_at;
};

static ssize_t read_limited(struct source *source, void *buffer, size_t size)
{
    struct limited_source *limited = (struct limited_source *)source;
    size_t routes = limited->file->ipv4.count + limited->file->ipv6.count;
    if (routes != limited->routes)
        limited->last_route_at = limited->bytes;
    limited->routes = routes;
    if (limited->bytes - limited->last_route_at > (uint64_t)GAP_MB_MAX << 20) {
        failure_set("%d MB in a row hold no new route, which is the limit", GAP_MB_MAX);
        return -1;
    }
    if (limited->bytes > (uint64_t)UNPACKED_GB_MAX << 30) {
        failure_set("it unpacks to more than %d GB, which is the limit", UNPACKED_GB_MAX);
        return -1;
    }
    ssize_t got = limited->inner->read(limited->inner, buffer, size);
    source->compressed = limited->inner->compressed;
    limited->bytes += got > 0 ? (uint64_t)got : 0;
    return got;
}

static bool starts_with(const struct buffer *buffer, const char *mark)
{
    return strncmp(buffer->next, mark, strlen(mark)) == 0;
}

static bool choose_and_read(struct buffer *buffer, struct route_file *file)
{
    if (!buffer_peek(buffer, SNIFF_BYTES))
        return false;
    if (starts_with(buffer, "\xff\xfe") || starts_with(buffer, "\xfe\xff"))
        return fail("it is UTF-16 text; save it as UTF-8, or convert it with 'iconv -f UTF-16'");
    if (mrt_recognize(buffer))
        return mrt_read(buffer, file);
    if (starts_with(buffer, "\xef\xbb\xbf"))
        buffer_consume(buffer, 3);
    return json_recognize(buffer) ? json_read(buffer, file) : lines_read(buffer, file);
}

/* Damaged data unpacks as nonsense well before its checksum comes. Reading on lets the real cause
 * replace the complaint about the nonsense. */
static void look_for_damage(struct buffer *buffer)
{
    uint64_t limit = buffer->offset + DAMAGE_SEARCH_BYTES;
    while (!buffer->ended && buffer->offset < limit) {
        buffer_consume(buffer, buffer->size);
        if (!buffer_peek(buffer, 1))
            return;
    }
}

static bool content_read(struct buffer *buffer, struct route_file *file)
{
    if (choose_and_read(buffer, file))
        return true;
    if (buffer->source->compressed && !buffer->failed)
        look_for_damage(buffer);
    return false;
}

bool route_file_read(struct source *source, struct route_file *file)
{
    *file = (struct route_file){.ipv4.family = 4, .ipv6.family = 6};
    struct limited_source limited = {.source.read = read_limited, .inner = source, .file = file};
    AUTO(buffer_free) struct buffer buffer = buffer_make(&limited.source);
    if (!content_read(&buffer, file)) {
        route_file_free(file);
        return false;
    }
    size_t entries = file->ipv4.count + file->ipv6.count;
    if (!entries)
        return fail("it holds no unicast routes");
    table_sort(&file->ipv4);
    table_sort(&file->ipv6);
    file->counts[ENTRY_DUPLICATE] += entries - file->ipv4.count - file->ipv6.count;
    return true;
}
