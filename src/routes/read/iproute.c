/* The lines that `ip route` prints, for either family and any table. */
#include "iproute.h"

#include "formats.h"

/* A route that discards traffic still shapes the trie, so it is kept. */
static const char *const discard_types[] = {"blackhole", "unreachable", "prohibit", "throw", NULL};
static const char *const local_types[] = {"local",     "broadcast", "anycast",
                                          "multicast", "nat",       NULL};
/* What can come straight after the destination. */
static const char *const attributes[] = {"via",  "dev",   "proto",   "from",  "tos",
                                         "nhid", "encap", "table",   "scope", "metric",
                                         "src",  "pref",  "dsfield", NULL};
static const char *const selectors[] = {"from", "tos", "dsfield", NULL};

bool iproute_set_destination(struct route *route, struct word type, struct word destination,
                             bool looks_ipv6)
{
    route->local = word_among(type, local_types);
    route->discards = word_among(type, discard_types);
    route->destination = (struct destination){.family = looks_ipv6 ? 6 : 4};
    return word_is(destination, "default") || destination_parse(destination, &route->destination);
}

/* Returns the destination, and gives the type that may come before it. */
static struct word take_destination(const char **line, struct word *type)
{
    *type = word_next(line);
    bool typed = word_is(*type, "unicast") || word_among(*type, discard_types) ||
                 word_among(*type, local_types);
    return typed ? word_next(line) : *type;
}

/* Only IPv6 routes have a `pref`, or a gateway with colons that is not marked "inet6". */
static bool attributes_look_ipv6(const char *rest)
{
    for (struct word word = word_next(&rest); word.size; word = word_next(&rest))
        if (word_is(word, "pref") || (word_is(word, "via") && word_has(word_next(&rest), ':')))
            return true;
    return false;
}

static void read_attributes(struct text_state *state, const char *rest)
{
    struct route *route = &state->route;
    for (struct word word = word_next(&rest); word.size; word = word_next(&rest)) {
        route->next_hops += word_is(word, "nexthop");
        route->has_encap |= word_is(word, "encap");
        route->has_selector |= word_among(word, selectors);
        if (word_is(word, "table"))
            route->in_other_table = !word_is(word_next(&rest), "main");
        else if (word_is(word, "dev") && route->next_hops < 2 && !route->local && !route->discards)
            route_file_note_device(state->file, word_next(&rest));
    }
}

static bool recognize(const char *line)
{
    struct word type, destination = take_destination(&line, &type), next = word_next(&line);
    bool typed = type.start != destination.start;
    if (word_is(destination, "default"))
        return !next.size || word_among(next, attributes);
    return word_resembles_address(destination) && (typed || word_among(next, attributes));
}

static bool read_line(struct text_state *state, const char *line)
{
    const char *rest = line;
    struct word type, destination = take_destination(&rest, &type);
    if (word_is(type, "cache") || word_is(type, "nh_info"))
        return true;
    if (word_is(type, "nexthop")) {
        read_attributes(state, line);
        return true;
    }
    bool looks_ipv6 = word_is(destination, "default") && attributes_look_ipv6(rest);
    if (!route_file_add_route(state->file, &state->route) ||
        !iproute_set_destination(&state->route, type, destination, looks_ipv6))
        return false;
    read_attributes(state, rest);
    return true;
}

const struct text_format format_iproute = {"ip route", recognize, read_line};
