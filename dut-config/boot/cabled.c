#include "cabled.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/file.h"
#include "common/guard.h"
#include "common/process.h"
#include "common/stop.h"
#include "guest.h"
#include "link/cabled_ports.h"
#include "link/ethtool.h"
#include "link/namespace.h"
#include "link/netlink.h"
#include "link/queues.h"
#include "link/sysctls.h"
#include "packet/space.h"
#include "path/flower.h"
#include "route/unreachable.h"

/* Long enough for an agent whose controller has vanished to notice that, and to clean up. */
#define CLAIM_TIMEOUT_NS (HEARTBEAT_LOST_NS + 30 * SECOND_NS)
#define COMMAND_TIMEOUT_NS (300 * SECOND_NS)

static struct {
    struct nl_sock *home; /* in the machine's own namespace; NULL until ports are taken */
    bool hides_sysfs;
    json_t *teardown;
} taken;

void cabled_greet(void)
{
    program_invocation_short_name = (char *)"fwdlab-dut";
    prctl(PR_SET_NAME, program_invocation_short_name);
    dprintf(STDOUT_FILENO, "{\"ok\":{}}\n");
}

/* The lock is an abstract socket's name, which needs no file and ends with its process. */
static bool try_lock(const void *unused)
{
    (void)unused;
    const struct sockaddr_un name = {AF_UNIX, "\0fwdlab-dut"};
    int lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (lock >= 0 && bind(lock, (const struct sockaddr *)&name, sizeof name) == 0)
        return true;
    if (errno == EADDRINUSE)
        failure_set("another run of fwdlab is using the DUT");
    else
        failure_set("cannot lock the DUT: %m");
    close_indirect(&lock);
    return false;
}

/* Waits until no other agent has the machine, and says how it was booted. */
json_t *op_claim(const struct message *request)
{
    (void)request;
    if (geteuid() != 0)
        return result_of(fail("the DUT's agent needs root; log in as root, or say sudo = true"));
    if (!keep_trying(try_lock, NULL, CLAIM_TIMEOUT_NS))
        return NULL;
    AUTO_FREE char *id = file_read_text("/proc/sys/kernel/random/boot_id");
    if (!id)
        return NULL;
    AUTO_FREE char *path =
        format_text("%s:/usr/sbin:/sbin", getenv("PATH") ? getenv("PATH") : "/bin");
    setenv("PATH", path, 1);
    struct utsname system;
    uname(&system);
    json_t *boot = guest_describe_boot();
    json_object_update_new(boot,
                           json_pack("{s:s, s:o}", "id", id, "release", json_text(system.release)));
    return boot;
}

static bool run_command(const json_t *words)
{
    AUTO_FREE const char **argv = allocate(json_array_size(words) + 1, sizeof *argv);
    for (size_t i = 0; i < json_array_size(words); i++)
        argv[i] = json_string_value(json_array_get(words, i));
    if (!argv[0])
        return fail("a command has no words");
    AUTO_FREE char *printed =
        process_run_prepared((struct launch){.argv = argv, .drops_lifeline = true},
                             (struct attachment){0}, COMMAND_TIMEOUT_NS);
    return printed ||
           fail("%s failed%s%s", argv[0], *failure_message() ? ": " : "", failure_message());
}

static bool run_commands(const json_t *commands, const char *name)
{
    for (size_t i = 0; i < json_array_size(commands); i++)
        if (!run_command(json_array_get(commands, i)))
            return fail_context("%s", name);
    return true;
}

/* /sys shows the links of the namespace that mounted it, so this thread gets mounts of its own. */
static bool enter_namespace(bool fresh)
{
    if (!namespace_set_up(DUT_CABLED, fresh))
        return false;
    taken.hides_sysfs = fresh && unshare(CLONE_NEWNS) == 0 &&
                        mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
                        mount("sysfs", "/sys", "sysfs", 0, NULL) == 0;
    return !fresh || taken.hides_sysfs || fail("cannot mount /sys: %m");
}

static json_t *port_macs(void)
{
    AUTO_FREE char *in = file_read_text("/sys/class/net/in/address");
    AUTO_FREE char *out = file_read_text("/sys/class/net/out/address");
    return in && out ? json_pack("{s:[s, s]}", "macs", in, out) : NULL;
}

/* Makes two "ports" the router's, each with "queues" queues. Replies with their addresses. */
json_t *op_take_ports(const struct message *request)
{
    const char *names[SIDE_COUNT];
    int mtu, queues, family, fresh;
    json_t *setup, *teardown;
    if (!unpack(request->body, "{s:[s, s], s:i, s:i, s:i, s:b, s:o, s:o}", "ports", &names[SIDE_IN],
                &names[SIDE_OUT], "mtu", &mtu, "queues", &queues, "family", &family, "namespace",
                &fresh, "setup", &setup, "teardown", &teardown))
        return NULL;
    taken.home = netlink_open();
    taken.teardown = json_incref(teardown);
    if (!run_commands(setup, "dut.setup"))
        return NULL;
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!guard_check(names[side]) || !port_note(taken.home, names[side]))
            return result_of(fail_context("dut.ports"));
    bool ready = enter_namespace(fresh) && (fresh || unreachable_add(family)) &&
                 ports_take(taken.home, mtu, fresh) && queues_set("in", (unsigned)queues) &&
                 queues_set("out", (unsigned)queues);
    return ready ? port_macs() : NULL;
}

static bool reported(bool done)
{
    if (!done)
        warnx("not undone: %s", failure_message());
    return done;
}

bool cabled_end(void)
{
    if (!taken.home)
        return true;
    stop_set_aside();
    bool clean = reported(pins_restore());
    ethtool_restore();
    clean &= reported(sysctl_restore());
    flower_release();
    clean &= reported(ports_send_home());
    clean &= reported(unreachable_remove());
    namespace_enter_home();
    if (taken.hides_sysfs)
        umount2("/sys", MNT_DETACH);
    clean &= reported(ports_restore(taken.home));
    return reported(run_commands(taken.teardown, "dut.teardown")) && clean;
}
