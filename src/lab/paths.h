/* The forwarding paths that a DUT can be given in place of its stack. */
#pragma once

#include "lab.h"

struct path {
    const char *name;
    /* The path that moves frames as this one does and routes nothing, so that its time per packet
     * is the lab's own. NULL for a path in hardware. */
    const char *lab_share;
    const char *program; /* ours, for XDP */
    bool in_hardware;
    bool one_way;  /* it cannot carry direction=both */
    bool fans_out; /* it sends a copy to each of several ports */
    bool has_flows;
    bool has_maps; /* for xdp_map, and it may leave all forwarding to the stack */
    bool in_user_space;
    bool (*set_up)(struct lab *lab, const struct cell *cell); /* NULL for the stack */
};

/* `text` is a value of the key "forward"; `*file` is what follows "xdp:" or "run:", or NULL. */
const struct path *path_find(const char *text, const char **file);

/* Refuses keys that do not go with the cell's path. */
bool path_check(const struct cell *cell);

/* What the kernel says is offloaded now, for the record. */
json_t *path_offloads(struct lab *lab, const struct cell *cell);

/* "out", "out2", "out3" and so on, from 0. The caller frees it. */
char *egress_name(unsigned index);
