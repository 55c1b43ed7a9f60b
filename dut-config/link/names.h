/* The user's names for the router's ports. "in" and "out" stay as alternative names, by which the
 * kernel finds a link everywhere but in /proc and /sys. */
#pragma once

#include <net/if.h>

#include "common/serve.h"

/* Gives the link "name", which is down, its "new_name". */
json_t *op_rename(const struct message *request);

/* "ports" maps names or patterns to whether such a link must exist. The result lists those that
 * match none. Each of them that must exist is then there, and down. */
json_t *op_other_ports(const struct message *request);

/* The name that /proc and /sys have for a link, written to `own`; or `name` if there is none. */
const char *link_own_name(const char *name, char own[IF_NAMESIZE]);

/* Takes "in" and "out" away from a link that has them as alternative names. */
void link_forget_roles(const char *name);
