/* A NIC that times probes on its own clock, one at a time. No call waits. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct probe_arrival {
    uint16_t number;
    bool is_timed;
    int64_t ns;
};

struct timed_port {
    int clock_index; /* ports with the same one share a clock; -1 if that is not known */
    /* Optional. Before each trial, when the link is up. */
    bool (*prepare)(struct timed_port *port);
    /* Optional. Frees the registers that still hold an earlier probe's times. */
    void (*forget)(struct timed_port *port);
    /* False if there is no room for it. */
    bool (*send)(struct timed_port *port, const uint8_t *frame, size_t length);
    bool (*read_departure)(struct timed_port *port, uint16_t number, int64_t *ns);
    bool (*read_arrival)(struct timed_port *port, struct probe_arrival *arrival);
    int64_t (*read_clock_ns)(struct timed_port *port);
    /* Optional. Before it is freed. */
    void (*close)(struct timed_port *port);
};
