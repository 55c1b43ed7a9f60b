#include "netlink.h"

#include <err.h>

#include "common/mac.h"

static struct nl_sock *main_socket;
static char explanation[256];

/* The kernel's words follow its copy of the request. */
static int keep_explanation(struct sockaddr_nl *peer, struct nlmsgerr *error, void *unused)
{
    (void)peer;
    (void)unused;
    struct nlmsghdr *header = (struct nlmsghdr *)((char *)error - NLMSG_HDRLEN);
    int copy_bytes = header->nlmsg_flags & NLM_F_CAPPED ? NLMSG_HDRLEN : (int)error->msg.nlmsg_len;
    struct nlattr *text =
        header->nlmsg_flags & NLM_F_ACK_TLVS
            ? nlmsg_find_attr(header, (int)sizeof error->error + copy_bytes, NLMSGERR_ATTR_MSG)
            : NULL;
    snprintf(explanation, sizeof explanation, "%.*s", text ? nla_len(text) : 0,
             text ? nla_get_string(text) : "");
    return NL_STOP;
}

struct nl_sock *netlink_socket(void)
{
    *explanation = '\0';
    if (main_socket)
        return main_socket;
    if (!(main_socket = nl_socket_alloc()) || nl_connect(main_socket, NETLINK_ROUTE) < 0)
        err(EXIT_FAILURE, "cannot open a netlink socket");
    setsockopt(nl_socket_get_fd(main_socket), SOL_NETLINK, NETLINK_EXT_ACK, &(int){1}, sizeof(int));
    nl_socket_modify_err_cb(main_socket, NL_CB_CUSTOM, keep_explanation, NULL);
    return main_socket;
}

void netlink_close(void)
{
    nl_socket_free(main_socket);
    main_socket = NULL;
}

bool netlink_checked(int result, const char *what, const char *name)
{
    if (result >= 0)
        return true;
    failure_set("cannot %s %s: %s", what, name, nl_geterror(result));
    return netlink_explain();
}

bool netlink_explain(void)
{
    if (*explanation)
        failure_append(" (%s)", explanation);
    return false;
}

struct rtnl_link *netlink_link(const char *name)
{
    struct rtnl_link *link = NULL;
    netlink_checked(rtnl_link_get_kernel(netlink_socket(), 0, name, &link), "find link", name);
    return link;
}

void netlink_link_release(struct rtnl_link **link)
{
    rtnl_link_put(*link);
}

struct nl_addr *netlink_address(const struct prefix *prefix, int family)
{
    struct nl_addr *address =
        nl_addr_build(socket_family(family), prefix->address, family_bits(family) / 8);
    nl_addr_set_prefixlen(address, prefix->length);
    return address;
}

struct nl_addr *netlink_mac(const char *text)
{
    struct ether_addr mac;
    return parse_mac(text, &mac) ? nl_addr_build(AF_LLC, &mac, sizeof mac) : NULL;
}

void netlink_address_release(struct nl_addr **address)
{
    nl_addr_put(*address);
}

void netlink_query(int protocol, struct nl_msg *request, nl_recvmsg_msg_cb_t take, void *context)
{
    struct nl_sock *socket = nl_socket_alloc();
    nl_socket_modify_cb(socket, NL_CB_VALID, NL_CB_CUSTOM, take, context);
    if (nl_connect(socket, protocol) >= 0 && nl_send_auto(socket, request) >= 0)
        nl_recvmsgs_default(socket);
    nlmsg_free(request);
    nl_socket_free(socket);
}

void netlink_dump(int protocol, int type, int family, nl_recvmsg_msg_cb_t take, void *context)
{
    struct nl_msg *request = nlmsg_alloc_simple(type, NLM_F_DUMP);
    uint8_t header[sizeof(struct tcmsg)] = {
        (uint8_t)family}; /* every kind starts with the family */
    nlmsg_append(request, header, type == RTM_GETQDISC ? sizeof header : 4, NLMSG_ALIGNTO);
    netlink_query(protocol, request, take, context);
}
