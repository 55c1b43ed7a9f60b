/* The two network namespaces of an agent that has a machine, a guest or a cabled one: the machine's
 * own, or home, and the router's. An agent of the netns lab has no home. */
#pragma once

#include <stdbool.h>

enum dut_kind { DUT_NETNS, DUT_GUEST, DUT_CABLED };

/* Finds home, and leaves this thread there. If `fresh`, the router gets a new namespace; otherwise
 * the two are the same. */
bool namespace_set_up(enum dut_kind kind, bool fresh);
/* DUT_NETNS until then. */
enum dut_kind namespace_dut(void);
/* Whether the router is at home, among the machine's other links. */
bool namespace_is_shared(void);

/* Descriptors, or -1 if there is no home. */
int namespace_home(void);
int namespace_router(void);
/* Each moves the main thread, if there is a home. */
void namespace_enter_home(void);
void namespace_enter_router(void);
