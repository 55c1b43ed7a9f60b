/* Makes, configures and removes links, with their addresses and neighbors. */
#pragma once

#include "common/serve.h"

json_t *op_pair(const struct message *request);
json_t *op_link(const struct message *request);
json_t *op_unlink(const struct message *request);
json_t *op_await_carrier(const struct message *request);
json_t *op_ethtool(const struct message *request);
json_t *op_neighbor(const struct message *request);

bool pair_make(const char *name, const char *mac, const char *peer_name, const char *peer_mac,
               int mtu, int peer_pid);
bool link_raise(const char *name);
