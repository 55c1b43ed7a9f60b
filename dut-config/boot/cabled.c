#include "cabled.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/un.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "common/file.h"
#include "common/interface.h"
#include "common/journal.h"
#include "common/mac.h"
#include "common/memory.h"
#include "common/nic_use.h"
#include "common/process.h"
#include "common/stop.h"
#include "guest.h"
#include "link/namespace.h"
#include "link/ports.h"
#include "link/queues.h"
#include "link/xps.h"
#include "packet/space.h"
#include "route/unreachable.h"

/* Long enough for an agent whose controller has vanished to notice that, and to clean up. */
#define CLAIM_TIMEOUT_NS (HEARTBEAT_LOST_NS + 30 * SECOND_NS)
#define COMMAND_TIMEOUT_NS (300 * SECOND_NS)

static bool hides_sysfs;

void cabled_greet(void)
{
    program_invocation_short_name = (char *)"fwdlab-dut";
    prctl(PR_SET_NAME, program_invocation_short_name);
    dprintf(STDOUT_FILENO, "{\"ok\":{}}\n");
}

/* The lock is an abstract socket's name, which needs no file, and ends with the agent and its
 * watchdog. */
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

/* Waits until no other agent has the machine, undoes what a killed one has left, and says how it
 * was booted. */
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
    bool locked = journal_lock();
    journal_unlock();
    if (!locked)
        return NULL;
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
    AUTO_FREE char *printed = process_run(argv, (struct attachment){0}, COMMAND_TIMEOUT_NS);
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

bool cabled_tear_down(const json_t *commands)
{
    return run_commands(commands, "dut.teardown");
}

/* /sys shows the links of the namespace that mounted it, so this thread gets mounts of its own. */
static bool mount_sysfs(void)
{
    hides_sysfs = unshare(CLONE_NEWNS) == 0 &&
                  mount(NULL, "/", NULL, MS_REC | MS_SLAVE, NULL) == 0 &&
                  mount("sysfs", "/sys", "sysfs", 0, NULL) == 0;
    return hides_sysfs || fail("cannot mount /sys: %m");
}

static json_t *port_macs(void)
{
    struct interface in, out;
    return interface_read("in", &in) && interface_read("out", &out)
               ? json_pack("{s:[o, o]}", "macs", json_mac(&in.mac), json_mac(&out.mac))
               : NULL;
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
    /* The watchdog starts with the first entry, and has to keep the router's namespace alive: a
     * virtual link would end with it. */
    if (!namespace_set_up(DUT_CABLED, fresh) ||
        !journal_record("teardown", json_incref(teardown)) || !run_commands(setup, "dut.setup"))
        return NULL;
    if (!nic_check_unused(names[SIDE_IN]) || !nic_check_unused(names[SIDE_OUT]))
        return result_of(fail_context("dut.ports"));
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!irqs_record(names[side]) || !xps_record(names[side]))
            return NULL;
    namespace_enter_router();
    bool ready = (fresh ? mount_sysfs() : unreachable_add(family)) &&
                 port_take(names[SIDE_IN], "in", (unsigned)mtu) &&
                 port_take(names[SIDE_OUT], "out", (unsigned)mtu) &&
                 queues_set("in", (unsigned)queues) && queues_set("out", (unsigned)queues);
    return ready ? port_macs() : NULL;
}

bool cabled_end(void)
{
    stop_set_aside();
    namespace_enter_home();
    if (hides_sysfs)
        umount2("/sys", MNT_DETACH);
    return journal_undo(NULL);
}
