/* Reads the values of keys. Each failure says what would have been right. */
#pragma once

#include "model/cell.h"

#define RATE_PPS_MAX 1e10

/* "500ms", "1s", "2m", "1h", or "0". */
bool parse_duration(const char *text, int64_t least_ns, int64_t *duration_ns);
/* "100k", "1.5Mpps", "10Gbps" on the wire, "50%" of the link, or "max". */
bool parse_rate(const char *text, struct rate *rate);
/* "0.5%", "2/3" or "0.25", from 0 to 1. */
bool parse_share(const char *text, double *share);
/* The index of `text` in `choices`, which ends with NULL. */
bool parse_choice(const char *text, const char *const *choices, int *index);
/* A frame size, or "imix". */
bool parse_size(const char *text, struct shape *shape);
/* "constant", "poisson" or "burst:N". */
bool parse_pattern(const char *text, struct pattern *pattern);
/* A factor such as "0.5" or "10". */
bool parse_speed(const char *text, double *speed);
/* A count, or a list such as "cpus:2-5,8". */
bool parse_cores(const char *text, struct core_wish *cores);
/* Such as "eth0,wan0". */
bool parse_port_names(const char *text, char names[SIDE_COUNT][PORT_NAME_BYTES]);
