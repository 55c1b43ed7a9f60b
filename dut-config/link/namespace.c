#include "namespace.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "common/fail.h"

#define OWN_NAMESPACE "/proc/self/ns/net"
#define KERNEL_NAMESPACE "/proc/2/ns/net" /* kthreadd's */

static int home = -1, router = -1;
static enum dut_kind dut;
static bool is_shared;

bool namespace_set_up(enum dut_kind kind, bool fresh)
{
    dut = kind;
    is_shared = !fresh;
    home = open(kind == DUT_GUEST ? KERNEL_NAMESPACE : OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    bool made = (home >= 0 && (!fresh || unshare(CLONE_NEWNET) == 0)) ||
                fail("cannot make a network namespace; the kernel needs NET_NS: %m");
    router = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    return made;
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

bool namespace_enter_home(void)
{
    return home >= 0 && setns(home, CLONE_NEWNET) == 0;
}

void namespace_leave_home(void)
{
    if (home >= 0 && setns(router, CLONE_NEWNET) < 0)
        err(EXIT_FAILURE, "cannot return to the router's namespace");
}
