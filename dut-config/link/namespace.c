#include "namespace.h"

#include <err.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/memory.h"
#include "common/stop.h"
#include "netlink.h"

#define KERNEL_NAMESPACE "/proc/2/ns/net" /* kthreadd's */

static int home = -1, router = -1;
static enum dut_kind dut;
static bool is_shared;

static void *open_as_thread(void *descriptor)
{
    AUTO_FREE char *path = format_text("/proc/self/task/%d/ns/net", gettid());
    *(int *)descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return NULL;
}

/* Before Linux 3.8, a task's file keeps naming the namespace that it named when it was first looked
 * up. A new thread has a file of its own. */
static int open_own_namespace(void)
{
    int descriptor;
    pthread_t thread;
    thread_start(&thread, open_as_thread, &descriptor);
    pthread_join(thread, NULL);
    return descriptor;
}

bool namespace_set_up(enum dut_kind kind, bool fresh)
{
    home = kind == DUT_GUEST ? open(KERNEL_NAMESPACE, O_RDONLY | O_CLOEXEC) : open_own_namespace();
    if (home < 0 || (fresh && unshare(CLONE_NEWNET) < 0))
        return fail("cannot make a network namespace; the kernel needs NET_NS: %m");
    router = open_own_namespace();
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
