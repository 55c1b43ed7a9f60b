/* What QEMU's plugin writes and fwdlab reads: records, each a header and `count` 8-byte items.
 * Both are of one build, on one machine. */
#pragma once

#include <stdint.h>

enum trace_kind {
    TRACE_BLOCK,   /* instructions that run together; an item is the address of one */
    TRACE_WORK,    /* an operation; its items are `struct trace_visit` */
    TRACE_HARNESS, /* the same */
};

struct trace_header {
    uint32_t kind, count;
};

struct trace_visit {
    uint32_t block; /* how many TRACE_BLOCK records came before its own */
    uint32_t times;
};
