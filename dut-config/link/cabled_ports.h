/* Takes two of a machine's ports for the router, and gives them back as they were. */
#pragma once

#include "common/serve.h"

/* Each port gets its side's name in this thread's namespace; `home` is a socket in the one that it
 * comes from. */
struct nl_sock;
/* Notes how the next side's port is, for ports_restore(). */
bool port_note(struct nl_sock *home, const char *name);
/* With `moves`, they change their namespace. */
bool ports_take(struct nl_sock *home, int mtu, bool moves);
/* The first half runs in the router's namespace, the second in the ports' own. */
bool ports_send_home(void);
bool ports_restore(struct nl_sock *home);
