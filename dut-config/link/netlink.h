/* The agent's route netlink socket, and what it adds to libnl. */
#pragma once

#include <netlink/netlink.h>
#include <netlink/route/link.h>

#include "common/memory.h"
#include "packet/prefix.h"

/* For the main thread. It stays in the namespace in which it was asked for, until it is closed. */
struct nl_sock *netlink_socket(void);
void netlink_close(void);

/* Turns a libnl result into our convention: "cannot WHAT NAME: cause". */
bool netlink_checked(int result, const char *what, const char *name);
/* Adds to the failure why the kernel refused the last request, if it said. Returns false. */
bool netlink_explain(void);

/* The link as the kernel has it now, or NULL. */
struct rtnl_link *netlink_link(const char *name);
#define AUTO_LINK AUTO(netlink_link_release)
void netlink_link_release(struct rtnl_link **link);

struct nl_addr *netlink_address(const struct prefix *prefix, int family);
/* NULL if the text is no MAC address. */
struct nl_addr *netlink_mac(const char *text);
#define AUTO_ADDRESS AUTO(netlink_address_release)
void netlink_address_release(struct nl_addr **address);

/* Sends a request, which it frees, on a socket of its own, and gives each reply to `take`. Any
 * thread may call these. A refusal just leaves `take` uncalled. */
void netlink_query(int protocol, struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *context);
void netlink_dump(int protocol, int type, int family, nl_recvmsg_msg_cb_t take, void *context);
