/* The JSON of `ip -j route`, and of FRR's `show ip route json` and `show ip bgp json`. Only one
 * route at a time is decoded: a full table as one document would take gigabytes. */
#include <inttypes.h>
#include <jansson.h>

#include "common/fail.h"
#include "iproute.h"
#include "readers.h"

#define BLANKS " \t\r\n"
enum { DEPTH_MAX = 8 };

struct reader {
    struct buffer *buffer;
    struct route_file *file;
    uint64_t value_at; /* where the last value began */
    bool in_other_table;
    struct route route;
};

static struct word member(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key)) ?: "";
    return (struct word){text, strlen(text)};
}

static bool has(const json_t *object, const char *key)
{
    return json_object_get(object, key) && !json_is_false(json_object_get(object, key));
}

static bool skip_blanks(struct reader *reader)
{
    struct buffer *buffer = reader->buffer;
    do {
        buffer_consume(buffer, strspn(buffer->next, BLANKS));
        if (!buffer_peek(buffer, 1))
            return false;
    } while (strspn(buffer->next, BLANKS));
    reader->value_at = buffer->offset;
    return true;
}

/* Passes over blanks, and then over `mark` if it is next. */
static bool take(struct reader *reader, char mark)
{
    bool found = skip_blanks(reader) && *reader->buffer->next == mark;
    buffer_consume(reader->buffer, found);
    return found;
}

static json_t *take_value(struct reader *reader)
{
    struct buffer *buffer = reader->buffer;
    json_error_t error;
    if (buffer->failed || !skip_blanks(reader) || !buffer_peek(buffer, LINE_BYTES_MAX))
        return NULL;
    json_t *value =
        json_loadb(buffer->next, buffer->size, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, &error);
    if (value)
        buffer_consume(buffer, (size_t)error.position);
    else if ((size_t)error.position < buffer->size)
        failure_set("bad JSON: %s", error.text);
    else if (buffer->ended)
        failure_set("truncated: the file ends inside its JSON");
    else
        failure_set("a route is longer than %d bytes", LINE_BYTES_MAX);
    return value;
}

/* Reads an array's items or, if no array is next, one value. */
static bool read_items(struct reader *reader, bool (*read)(struct reader *, const json_t *))
{
    bool is_array = take(reader, '[');
    while (!is_array || !take(reader, ']')) {
        json_auto_t *item = take_value(reader);
        if (!item || !read(reader, item))
            return false;
        if (!is_array)
            break;
        take(reader, ',');
    }
    return true;
}

static bool read_ip_route(struct reader *reader, const json_t *object)
{
    if (!member(object, "dst").size)
        return fail(
            "no \"dst\" here, so this is not the JSON of 'ip -j route' or FRR; " LIST_ADVICE);
    const json_t *hops = json_object_get(object, "nexthops");
    const json_t *hop = json_array_get(hops, 0) ?: object;
    struct route route = {.next_hops = (unsigned)json_array_size(hops),
                          .in_other_table =
                              has(object, "table") && !word_is(member(object, "table"), "main"),
                          .has_encap = has(hop, "encap"),
                          .has_selector = has(object, "from") || has(object, "tos")};
    bool looks_ipv6 = has(object, "pref") || word_has(member(hop, "gateway"), ':');
    if (!iproute_set_destination(&route, member(object, "type"), member(object, "dst"), looks_ipv6))
        return false;
    if (has(hop, "dev") && !route.local && !route.discards)
        route_file_note_device(reader->file, member(hop, "dev"));
    return route_file_add_route(reader->file, &route);
}

static void read_zebra_route(struct route *route, const json_t *selected)
{
    size_t i;
    const json_t *hop;
    route->local = word_is(member(selected, "protocol"), "local");
    route->in_other_table =
        has(selected, "vrfName") && !word_is(member(selected, "vrfName"), "default");
    json_array_foreach(json_object_get(selected, "nexthops"), i, hop) {
        route->next_hops += has(hop, "fib");
        route->discards |= has(hop, "unreachable");
        route->has_encap |= has(hop, "labels") || has(hop, "seg6");
    }
}

/* One of a prefix's routes in zebra, or of its paths in BGP. A neighbor's have status symbols. */
static bool read_frr_path(struct reader *reader, const json_t *path)
{
    struct route *route = &reader->route;
    if (has(path, "selected"))
        read_zebra_route(route, path);
    route->next_hops += has(path, "bestpath") || has(path, "multipath");
    route->inactive &= !has(path, "selected") && !has(path, "valid") &&
                       !has(json_object_get(path, "appliedStatusSymbols"), "*");
    return true;
}

static bool read_frr_prefix(struct reader *reader, struct word prefix)
{
    reader->route = (struct route){.inactive = true, .in_other_table = reader->in_other_table};
    return destination_parse(prefix, &reader->route.destination) &&
           read_items(reader, read_frr_path) && route_file_add_route(reader->file, &reader->route);
}

/* FRR keys routes by their prefix, inside objects for each VRF or address family. */
static bool read_frr_object(struct reader *reader, int depth)
{
    if (depth > DEPTH_MAX)
        return fail("its JSON is nested more than %d deep", DEPTH_MAX);
    for (; !take(reader, '}'); take(reader, ',')) {
        json_auto_t *key = take_value(reader), *value = NULL;
        if (!key || (!(json_is_string(key) && take(reader, ':')) && !reader->buffer->failed))
            return key && fail("bad JSON: a member has no name");
        struct word name = {json_string_value(key), json_string_length(key)};
        bool read = word_has(name, '/') ? read_frr_prefix(reader, name)
                    : take(reader, '{') ? read_frr_object(reader, depth + 1)
                                        : (value = take_value(reader)) != NULL;
        if (!read)
            return false;
        if (word_is(name, "vrfName") && json_is_string(value))
            reader->in_other_table = strcmp(json_string_value(value), "default") != 0;
    }
    return true;
}

bool json_recognize(const struct buffer *buffer)
{
    const char *text = buffer->next + strspn(buffer->next, BLANKS);
    if (*text != '[')
        return *text == '{';
    text += 1 + strspn(text + 1, BLANKS);
    return *text == '{' || *text == ']' || *text == '"';
}

/* Several documents may follow one another, as from `ip -j route; ip -j -6 route`. */
bool json_read(struct buffer *buffer, struct route_file *file)
{
    struct reader reader = {.buffer = buffer, .file = file};
    bool is_frr = strstr(buffer->next, "\"internalStatus\"") || strstr(buffer->next, "\"localAS\"");
    file->format = is_frr ? "FRR JSON" : "ip -j route";
    while (skip_blanks(&reader)) {
        if (!buffer->size)
            return true;
        if (!(is_frr && take(&reader, '{') ? read_frr_object(&reader, 1)
                                           : read_items(&reader, read_ip_route)))
            return !buffer->failed && fail_context("byte %" PRIu64, reader.value_at);
    }
    return false;
}
