/* Route messages, for installing a table and for changing it. */
#pragma once

#include "common/json.h"
#include "common/prefix.h"

enum { ROUTE_MESSAGE_BYTES_MAX = 128 };

/* One message, copied and patched for each route: building each through libnl would cost more
 * than the kernel spends on it. */
struct route_message {
    uint8_t bytes[ROUTE_MESSAGE_BYTES_MAX];
    size_t length;
    int family;
};

/* From a request's "family", "link" and "gateway". */
bool route_unpack(struct route_message *route, const json_t *request);
struct route_message route_withdrawal(const struct route_message *route);

int route_socket(void);
/* Up to 1,024 prefixes at once. */
bool route_send(int descriptor, const struct route_message *route, const struct prefix *prefixes,
                size_t count);

/* Removes the FIB rules that were added, for a namespace that will stay. */
bool rules_remove(void);
