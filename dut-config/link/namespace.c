#include "namespace.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "netlink.h"

#define OWN_NAMESPACE "/proc/self/ns/net"
#define KERNEL_NAMESPACE "/proc/2/ns/net" /* kthreadd's */

static int home = -1, router = -1;
static enum dut_kind dut;
static bool is_shared;

bool namespace_set_up(enum dut_kind kind, bool fresh)
{
    home = open(kind == DUT_GUEST ? KERNEL_NAMESPACE : OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    if (home < 0 || (fresh && unshare(CLONE_NEWNET) < 0))
        return fail("cannot make a network namespace; the kernel needs NET_NS: %m");
    router = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    dut = kind;
    is_shared = !fresh;
    namespace_enter_home();
    return true;
}

enum dut_kind namespace_dut(void)
{
    return dut;
}

bool namespace_is_shared(void)
{
    return is_shared;
}

int namespace_home(void)
{
    return home;
}

int namespace_router(void)
{
    return router;
}

static void enter(int namespace)
{
    if (namespace < 0)
        return;
    if (setns(namespace, CLONE_NEWNET) < 0)
        err(EXIT_FAILURE, "cannot change the network namespace");
    netlink_close();
}

void namespace_enter_home(void)
{
    enter(home);
}

void namespace_enter_router(void)
{
    enter(router);
}
