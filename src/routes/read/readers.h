/* The reader of each format. Each adds the routes that it finds to `file`. */
#pragma once

#include "buffer.h"
#include "file.h"

enum { LINE_BYTES_MAX = 1 << 16 }; /* also the limit for one route in JSON */

#define LIST_ADVICE                                                     \
    "to make a plain list of a dump that gives every length: grep -oE " \
    "'[0-9a-f]*[.:][0-9a-f.:]+/[0-9]+' FILE"
#define UPDATES_REFUSAL "these are BGP updates, not a table; use a RIB dump, named rib.* or bview.*"

bool mrt_recognize(const struct buffer *buffer);
bool mrt_read(struct buffer *buffer, struct route_file *file);

bool json_recognize(const struct buffer *buffer);
bool json_read(struct buffer *buffer, struct route_file *file);

/* Any format that has a route on each line. */
bool lines_read(struct buffer *buffer, struct route_file *file);
