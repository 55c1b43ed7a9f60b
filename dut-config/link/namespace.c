#include "namespace.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>

#include "common/fail.h"

static int home = -1, router = -1;

bool namespace_set_up(const char *home_path, bool fresh)
{
    home = open(home_path, O_RDONLY | O_CLOEXEC);
    bool made = (home >= 0 && (!fresh || unshare(CLONE_NEWNET) == 0)) ||
                fail("cannot make a network namespace; the kernel needs NET_NS: %m");
    router = open(OWN_NAMESPACE, O_RDONLY | O_CLOEXEC);
    return made;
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
