/* The formats that are read a line at a time. */
#pragma once

#include "columns.h"
#include "file.h"

/* What a format keeps between lines. */
struct text_state {
    struct route_file *file;
    char *header;       /* the last of the title lines, or NULL */
    bool unended;       /* the line is the last, and has no newline */
    struct route route; /* that further lines may add to; it is filed when the next one begins */
    bool in_other_table;
    bool in_best_path;              /* BIRD's further lines are still about the route in use */
    size_t network_at, next_hop_at; /* the columns of `show ip bgp` */
    struct columns columns;
};

struct text_format {
    const char *name;
    bool (*recognize)(const char *line); /* a first route, or a heading that only it has */
    bool (*read_line)(struct text_state *state, const char *line);
};

extern const struct text_format format_iproute, format_zebra, format_bgp, format_bird,
    format_bgpdump, format_delegations;

/* Files the last route, and begins one for this destination. */
static inline bool text_begin_route(struct text_state *state, struct word destination)
{
    if (!route_file_add_route(state->file, &state->route))
        return false;
    state->route.in_other_table = state->in_other_table;
    return destination_parse(destination, &state->route.destination);
}
