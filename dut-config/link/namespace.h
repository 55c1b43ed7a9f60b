/* The two network namespaces of an agent that has a machine, a guest or a cabled one: the
 * machine's own, or home, and the router's. An agent of the netns lab has no home. */
#pragma once

#include <stdbool.h>

enum dut_kind { DUT_NETNS, DUT_GUEST, DUT_CABLED };

/* Finds home. If `fresh`, the router gets a new one, to which this
 * thread moves; otherwise the two are the same. */
bool namespace_set_up(enum dut_kind kind, bool fresh);
/* DUT_NETNS until then. */
enum dut_kind namespace_dut(void);
/* Whether the router is at home, among the machine's other links. */
bool namespace_is_shared(void);

/* A descriptor, or -1 if there is no home. */
int namespace_home(void);
/* Each moves this thread. The first returns whether it did, and leaves no failure message. */
bool namespace_enter_home(void);
void namespace_leave_home(void);
