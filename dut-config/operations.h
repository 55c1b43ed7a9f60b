/* The requests that fwdlab-dut answers. Whatever one of them sets, it reads back before it reports
 * success. */
#pragma once

#include "common/serve.h"

/* links.c */
json_t *op_pair(const struct message *request);
json_t *op_link(const struct message *request);
json_t *op_unlink(const struct message *request);
json_t *op_await_carrier(const struct message *request);
json_t *op_neighbor(const struct message *request);
bool pair_make(const char *name, const char *mac, const char *peer_name, const char *peer_mac,
               int mtu, int peer_pid);
bool link_raise(const char *name);
/* napi.c */
json_t *op_napi_thread(const struct message *request);
/* routes.c */
json_t *op_routes(const struct message *request);
json_t *op_own(const struct message *request);

/* rules.c */
json_t *op_rules(const struct message *request);
/* Removes those that were added, for a namespace that will stay. */
bool rules_remove(void);
/* fib.c */
json_t *op_fib(const struct message *request);
/* sysctl.c */
json_t *op_sysctl(const struct message *request);
/* Puts back all that op_sysctl() has changed. */
bool sysctl_restore(void);
/* nft.c */
json_t *op_nft(const struct message *request);
/* counters.c */
json_t *op_counters(const struct message *request);
/* ethtool.c */
json_t *op_ethtool(const struct message *request);
/* xdp.c, flower.c, offload.c */
json_t *op_xdp(const struct message *request);
json_t *op_flower(const struct message *request);
json_t *op_offloads(const struct message *request);
/* profile.c */
json_t *op_profile(const struct message *request);
json_t *op_profile_end(const struct message *request);
/* watch.c */
json_t *op_watch(const struct message *request);
json_t *op_watch_end(const struct message *request);
/* churn.c */
json_t *op_churn(const struct message *request);
json_t *op_churn_end(const struct message *request);
/* describe.c */
json_t *op_describe(const struct message *request);
/* lookup.c */
json_t *op_destinations(const struct message *request);
json_t *op_lookup(const struct message *request);
const struct prefix_set *lookup_destinations(void);
void lookup_release(void);
/* guest.c */
json_t *op_renew(const struct message *request);
/* guest_ports.c */
#define FAR_END "-far"
#define IDLE_LINK "idle"
json_t *op_adopt(const struct message *request);
json_t *op_stub(const struct message *request);
bool guest_ports_give_back(void);
/* inject.c */
json_t *op_inject(const struct message *request);
