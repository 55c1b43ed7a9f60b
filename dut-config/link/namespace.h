/* The two network namespaces of an agent that has a machine, a guest or a borrowed one: the
 * machine's own, or home, and the router's. An agent of the netns lab has no home. */
#pragma once

#include <stdbool.h>

#define OWN_NAMESPACE "/proc/self/ns/net"

/* Takes the namespace at that path as home. If `fresh`, the router gets a new one, to which this
 * thread moves; otherwise the two are the same. */
bool namespace_set_up(const char *home_path, bool fresh);

/* A descriptor, or -1 if there is no home. */
int namespace_home(void);
/* Each moves this thread. The first returns whether it did, and leaves no failure message. */
bool namespace_enter_home(void);
void namespace_leave_home(void);
