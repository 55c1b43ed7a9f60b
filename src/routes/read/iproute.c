/* The output of `ip route`, as text and as JSON. */
#include "iproute.h"

#include <inttypes.h>
#include <jansson.h>

#include "common/fail.h"
#include "readers.h"

/* A route that discards traffic still shapes the trie, so it is kept. */
static const char *const kept_types[] = {"unicast",  "blackhole", "unreachable",
                                         "prohibit", "throw",     NULL};
static const char *const skipped_types[] = {"local",     "broadcast", "anycast",
                                            "multicast", "nat",       NULL};
/* What can come straight after the destination. */
static const char *const attributes[] = {"via",  "dev",   "proto",   "from",  "tos",
                                         "nhid", "encap", "table",   "scope", "metric",
                                         "src",  "pref",  "dsfield", NULL};
static const char *const continuations[] = {"nexthop", "cache", "nh_info", NULL};

/* "default" has no family. Only IPv6 routes have a `pref`, or a gateway with colons that is not
 * marked "inet6". */
static bool add_route(struct word type, struct word destination, bool looks_ipv6,
                      struct route_file *file)
{
    if (word_among(type, skipped_types)) {
        file->skipped++;
        return true;
    }
    if (word_is(destination, "default"))
        return route_file_add(file, looks_ipv6 ? 6 : 4, 0, 0);
    return destination_add(destination, file);
}

/* Returns the destination, and gives the type that may come before it. */
static struct word take_destination(const char **line, struct word *type)
{
    *type = word_next(line);
    bool typed = word_among(*type, kept_types) || word_among(*type, skipped_types);
    return typed ? word_next(line) : *type;
}

static bool attributes_look_ipv6(const char *rest)
{
    for (struct word word = word_next(&rest); word.size; word = word_next(&rest))
        if (word_is(word, "pref") || (word_is(word, "via") && word_has(word_next(&rest), ':')))
            return true;
    return false;
}

bool iproute_recognize(const char *line)
{
    struct word type, destination = take_destination(&line, &type), next = word_next(&line);
    bool typed = type.start != destination.start;
    if (word_is(destination, "default"))
        return !next.size || word_among(next, attributes);
    return word_resembles_address(destination) && (typed || word_among(next, attributes));
}

bool iproute_read_line(const char *line, struct route_file *file)
{
    struct word type, destination = take_destination(&line, &type);
    if (word_among(type, continuations))
        return true;
    bool looks_ipv6 = word_is(destination, "default") && attributes_look_ipv6(line);
    return add_route(type, destination, looks_ipv6, file);
}

static struct word member(const json_t *route, const char *key)
{
    const char *text = json_string_value(json_object_get(route, key)) ?: "";
    return (struct word){text, strlen(text)};
}

/* One object at a time: a full table as one JSON document would take a gigabyte. */
static bool read_object(struct buffer *buffer, struct route_file *file)
{
    json_error_t error;
    if (!buffer_peek(buffer, LINE_BYTES_MAX))
        return false;
    json_auto_t *route =
        json_loadb(buffer->next, buffer->size, JSON_DISABLE_EOF_CHECK | JSON_DECODE_ANY, &error);
    if (!route && (size_t)error.position >= buffer->size)
        return buffer->ended ? fail("truncated: the file ends inside a route")
                             : fail("a route is longer than %d bytes", LINE_BYTES_MAX);
    if (!route)
        return fail("bad JSON: %s", error.text);
    if (!member(route, "dst").size)
        return fail("no \"dst\" here; the only JSON that is read is that of 'ip -j route'");
    buffer_consume(buffer, (size_t)error.position);
    bool looks_ipv6 = json_object_get(route, "pref") || word_has(member(route, "gateway"), ':');
    return add_route(member(route, "type"), member(route, "dst"), looks_ipv6, file);
}

#define JSON_BLANKS " \t\r\n"

static bool skip_blanks(struct buffer *buffer)
{
    do {
        buffer_consume(buffer, strspn(buffer->next, JSON_BLANKS));
        if (!buffer_peek(buffer, 1))
            return false;
    } while (strspn(buffer->next, JSON_BLANKS));
    return true;
}

/* Several arrays may follow one another, as from `ip -j route; ip -j -6 route`. */
static bool read_item(struct buffer *buffer, bool *in_array, struct route_file *file)
{
    char next = *buffer->next;
    if (*in_array ? next != ',' && next != ']' : next != '[')
        return read_object(buffer, file);
    *in_array = next != ']';
    buffer_consume(buffer, 1);
    return true;
}

bool ip_json_recognize(const struct buffer *buffer)
{
    const char *text = buffer->next + strspn(buffer->next, JSON_BLANKS);
    if (*text != '[')
        return *text == '{';
    text += 1 + strspn(text + 1, JSON_BLANKS);
    return *text == '{' || *text == ']' || *text == '"';
}

bool ip_json_read(struct buffer *buffer, struct route_file *file)
{
    file->format = "ip -j route";
    for (bool in_array = false; skip_blanks(buffer);) {
        uint64_t offset = buffer->offset;
        if (!buffer->size)
            return !in_array || fail("byte %" PRIu64 ": truncated: no ']' ends the routes", offset);
        if (!read_item(buffer, &in_array, file))
            return !buffer->failed && fail_context("byte %" PRIu64, offset);
    }
    return false;
}
