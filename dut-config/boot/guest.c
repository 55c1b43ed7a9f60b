#include "guest.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <sys/klog.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/journal.h"
#include "common/kernel_log.h"
#include "common/memory.h"
#include "common/stop.h"
#include "link/devices.h"
#include "link/guest_ports.h"
#include "link/modprobe.h"
#include "link/namespace.h"
#include "path/xdp.h"

#define RENEWED "FWDLAB_RENEWED"
#define DEVICE_TIMEOUT_NS (20 * SECOND_NS)
#define LOOK_NS (2 * MILLISECOND_NS)
enum { LOG_CONSOLE_LEVEL = 8, LOG_ERRORS_ONLY = 4 };

static void mount_all(void)
{
    static const char *const mounts[][2] = {
        {"proc", "/proc"}, {"sysfs", "/sys"}, {"devtmpfs", "/dev"}};
    for (size_t i = 0; i < COUNT_OF(mounts); i++)
        if (mount(mounts[i][0], mounts[i][1], mounts[i][0], 0, NULL) < 0)
            err(EXIT_FAILURE, "cannot mount %s", mounts[i][0]);
    mkdir("/run", 0755); /* for the journal */
    if (symlink("/proc/self/fd/0", "/dev/stdin") < 0)
        err(EXIT_FAILURE, "cannot make /dev/stdin");
}

static int open_control_port(void)
{
    for (int64_t end_ns = now_ns() + DEVICE_TIMEOUT_NS; now_ns() < end_ns; pause_for(LOOK_NS)) {
        AUTO(globfree) glob_t ports = {0};
        int port = glob("/dev/vport*p1", 0, NULL, &ports) ? -1 : open(ports.gl_pathv[0], O_RDWR);
        if (port >= 0)
            return port;
    }
    errx(EXIT_FAILURE, "no virtio serial port; the kernel needs VIRTIO_PCI and VIRTIO_CONSOLE, "
                       "built in or as modules that come with it");
}

/* The write waits until QEMU has connected the port; before that, a read would find its end. */
static void take_control_port(void)
{
    AUTO_CLOSE int port = open_control_port();
    if (dup2(port, STDIN_FILENO) < 0 || dup2(port, STDOUT_FILENO) < 0 || write(port, "\n", 1) < 0)
        err(EXIT_FAILURE, "cannot use the virtio serial port");
}

json_t *guest_describe_boot(void)
{
    AUTO_FREE char *log = kernel_log_read();
    AUTO_FREE char *cmdline = file_read_text("/proc/cmdline");
    return json_pack("{s:o, s:o}", "cmdline", json_text(cmdline ? cmdline : ""), "log",
                     json_text(log));
}

/* A kernel gives init the boot arguments that it does not know, beside two of its own. */
static json_t *describe_boot(char **argv)
{
    json_t *unclaimed = json_array();
    for (char **word = argv + 1; *word; word++)
        json_array_append_new(unclaimed, json_text(*word));
    for (char **word = environ; *word; word++)
        json_array_append_new(unclaimed, json_text(*word));
    json_t *boot = guest_describe_boot();
    json_object_set_new(boot, "unclaimed", unclaimed);
    return boot;
}

static json_t *set_up_guest(char **argv)
{
    mount_all();
    json_t *boot = describe_boot(argv);
    modprobe((const char *[]){MODPROBE, "-qa", "virtio_pci", "virtio_console", "virtio_net", "ipv6",
                              NULL});
    take_control_port();
    klogctl(LOG_CONSOLE_LEVEL, NULL, LOG_ERRORS_ONLY); /* a serial line would slow the router */
    setenv("PATH", "/usr/sbin:/sbin:/usr/bin:/bin", 1);
    return boot;
}

/* /sys shows the links of the namespace that mounted it. */
static void enter_new_namespace(void)
{
    if (!namespace_set_up(DUT_GUEST, true))
        errx(EXIT_FAILURE, "%s", failure_message());
    namespace_enter_router();
    if (umount2("/sys", MNT_DETACH) < 0 || mount("sysfs", "/sys", "sysfs", 0, NULL) < 0)
        err(EXIT_FAILURE, "cannot mount sysfs");
}

void guest_begin(char **argv)
{
    program_invocation_short_name = (char *)"fwdlab-dut";
    json_t *result = getenv(RENEWED) ? json_object() : set_up_guest(argv);
    enter_new_namespace();
    serve_without_heartbeats();
    struct channel channel;
    channel_init(&channel, STDIN_FILENO, STDOUT_FILENO);
    AUTO(message_free) struct message greeting = {.body = json_pack("{s:o}", "ok", result)};
    if (!channel_send(&channel, &greeting, HEARTBEAT_LOST_NS))
        errx(EXIT_FAILURE, "cannot greet the controller: %s", failure_message());
}

/* Starts the program again, so that nothing of this router is left in it. The greeting of the new
 * one is the reply. */
json_t *op_renew(const struct message *request)
{
    (void)request;
    if (getpid() != 1)
        return result_of(fail("only a guest can be renewed"));
    xdp_release();
    devices_remove();
    if (!stubs_remove())
        return NULL;
    namespace_enter_home();
    if (!journal_undo(NULL))
        return NULL;
    setenv(RENEWED, "1", 1);
    dup2(STDIN_FILENO, STDOUT_FILENO);
    execl("/init", "/init", NULL);
    err(EXIT_FAILURE, "cannot start again");
}
