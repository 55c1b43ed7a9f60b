/* The agent's one route netlink socket. */
#pragma once

#include <netlink/netlink.h>
#include <netlink/route/link.h>

#include "common/memory.h"
#include "common/prefix.h"

struct nl_sock *netlink_socket(void);

/* Turns a libnl result into our convention: "cannot WHAT NAME: cause". */
bool netlink_checked(int result, const char *what, const char *name);

/* The link as the kernel has it now, or NULL. */
struct rtnl_link *netlink_link(const char *name);
#define AUTO_LINK AUTO(netlink_link_release)
void netlink_link_release(struct rtnl_link **link);

/* The caller releases it with nl_addr_put(). */
struct nl_addr *netlink_address(const struct prefix *prefix, int family);

/* Sends a request, which it frees, on a socket of its own, and gives each reply to `take`. Any
 * thread may call these. A refusal just leaves `take` uncalled. */
void netlink_query(int protocol, struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *context);
void netlink_dump(int protocol, int type, int family, nl_recvmsg_msg_cb_t take, void *context);
