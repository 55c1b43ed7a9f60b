/* Route messages, for installing a table and for changing it. */
#pragma once

#include "common/serve.h"
#include "packet/prefix.h"

enum { ROUTE_MESSAGE_BYTES_MAX = 2048, ROUTES_IN_A_SEND = 1024 };

/* One message, copied and patched for each route: building each through libnl would cost more
 * than the kernel spends on it. */
struct route_message {
    uint8_t bytes[ROUTE_MESSAGE_BYTES_MAX];
    size_t length;
    int family;
};

/* From a request's "family", "link" and "gateway". It may have an "encapsulation", or a count of
 * "next_hops", whose addresses follow the gateway's. */
bool route_unpack(struct route_message *route, const json_t *request);
struct route_message route_withdrawal(const struct route_message *route);

/* The caller closes it. If it is -1, route_send() fails. */
int route_socket(void);
/* The failure names the first prefix that the kernel refused. */
bool route_send(int descriptor, const struct route_message *route, const struct prefix *prefixes,
                size_t count);

json_t *op_routes(const struct message *request);
json_t *op_own(const struct message *request);
