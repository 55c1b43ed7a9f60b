/* The requests that fwdlab-dut answers; docs/architecture.md lists their members. Whatever one of
 * them sets, it reads back before it reports success. */
#pragma once

#include "common/serve.h"

/* links.c */
json_t *op_pair(const struct message *request);
json_t *op_link(const struct message *request);
json_t *op_unlink(const struct message *request);
/* napi.c */
json_t *op_napi_thread(const struct message *request);
/* routes.c */
json_t *op_routes(const struct message *request);
json_t *op_own(const struct message *request);
json_t *op_rules(const struct message *request);
/* fib.c */
json_t *op_fib(const struct message *request);
/* sysctl.c */
json_t *op_sysctl(const struct message *request);
/* nft.c */
json_t *op_nft(const struct message *request);
/* counters.c */
json_t *op_counters(const struct message *request);
/* describe.c */
json_t *op_describe(const struct message *request);
/* lookup.c */
json_t *op_destinations(const struct message *request);
json_t *op_lookup(const struct message *request);
void lookup_release(void);
