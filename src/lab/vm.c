/* The vm lab: a kernel of choice in QEMU, beside the tester in an isolated namespace.
 *
 * Frames pass through DPDK's vhost ports and virtio-net. Where the guest's clock counts
 * instructions there is no tester, and the router's ports are veth pairs inside the guest. Each
 * router is a new network namespace in the guest, so that one boot serves many cells. */
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "boot.h"
#include "boot_flags.h"
#include "common/file.h"
#include "common/machine.h"
#include "common/memory.h"
#include "console.h"
#include "host/progress.h"
#include "host/put_off.h"
#include "kernel/flags.h"
#include "namespace.h"
#include "tester.h"

/* An emulated CPU stops for this long to translate code that it has not run before. */
#define EMULATED_SLACK_NS (50 * MILLISECOND_NS)
#define KVM_SLACK_NS (5 * MILLISECOND_NS)
enum { CONSOLE_LINES_KEPT = 60 };

struct guest {
    struct agent namespace;
    int console;
    json_t *greeting; /* what its agent found after the boot */
    json_t *facts;
};

static bool check(const struct cell *cell)
{
    if (cell->counts_instructions && cell->both_ways)
        return fail("direction=both needs clock=time");
    if (cell->sends && !cell->counts_instructions && cores_available() < CORE_ROLES)
        return fail("lab=vm needs two CPUs, one for the tester and one for the guest");
    put_off("whether the guest's kernel boots, and takes its flags and the router's settings and "
            "rules");
    return boot_flags_check(cell) && kernel_check(cell->kernel, cell->kernel_repo) &&
           qemu_check(cell->cpu);
}

static bool fetch(const struct cell *cell)
{
    AUTO(kernel_free) struct kernel kernel = {0};
    return kernel_obtain(cell->kernel, cell->kernel_repo, &kernel);
}

static bool start_tester(struct lab *lab)
{
    json_t *ports = json_array();
    for (enum side side = 0; side < SIDE_COUNT; side++) {
        AUTO_FREE char *path = format_text(NAMESPACE_SCRATCH "/%s", side_name(side));
        json_array_append_new(ports, tester_port("vhost", path, side));
    }
    return tester_start(lab, namespace_join(&lab->guest->namespace), ports, JUMBO_FRAME_BYTES);
}

static json_t *describe(const struct machine *machine, double boot_s)
{
    json_t *facts = json_pack("{s:f, s:b, s:s}", "boot_seconds", boot_s, "emulated", !machine->kvm,
                              "accelerator", machine->kvm ? "kvm" : "tcg");
    if (machine->kvm) /* the host's mitigations act on its guests too */
        json_object_set_new(facts, "host", machine_describe());
    return facts;
}

static bool boot(struct lab *lab, const struct cell *cell, const struct kernel *kernel)
{
    struct guest *guest = lab->guest;
    AUTO_FREE char *flags = boot_flags(cell);
    AUTO_FREE char *sockets =
        format_text("/proc/%d/root" NAMESPACE_SCRATCH, lab->tester.process.pid);
    struct machine machine = {
        .kernel = kernel,
        .flags = flags,
        .cpu = cell->cpu,
        .counts_instructions = cell->counts_instructions,
        .sockets = cell->counts_instructions ? NULL : sockets,
        .namespace = &guest->namespace,
        .host_cpu = cell->counts_instructions ? -1 : lab->cores.cpus[CORE_DUT],
        .console = guest->console,
        .trace = lab->trace,
    };
    progress_activity("booting Linux %s", kernel->release);
    int64_t start_ns = now_ns();
    guest->greeting = boot_guest(&machine, &lab->dut);
    guest->facts = describe(&machine, seconds_since(start_ns));
    lab->slack_ns = machine.kvm ? KVM_SLACK_NS : EMULATED_SLACK_NS;
    return guest->greeting ||
           (lab->dut.lost && fail_context("Linux %s did not boot", kernel->release));
}

static bool give_ports(struct lab *lab, const struct cell *cell)
{
    for (enum side side = 0; side < SIDE_COUNT; side++)
        if (!agent_tell(&lab->dut, cell->counts_instructions ? "stub" : "adopt",
                        json_pack("{s:s, s:s, s:i}", "name", side_name(side), "mac",
                                  lab_mac(side, HOST_DUT), "mtu", lab_mtu(cell))))
            return false;
    return true;
}

static bool start(struct lab *lab, const struct cell *cell)
{
    struct guest *guest = lab->guest = allocate(1, sizeof *guest);
    guest->console = memfd_create("console", MFD_CLOEXEC);
    if (cell_is_traced(cell))
        lab->trace = memfd_create("trace", MFD_CLOEXEC);
    AUTO(kernel_free) struct kernel kernel = {0};
    return kernel_obtain(cell->kernel, cell->kernel_repo, &kernel) &&
           namespace_start_agent(&guest->namespace, "the guest's namespace") &&
           namespace_own_lab_range(&guest->namespace, cell->table.family) &&
           (cell->counts_instructions || start_tester(lab)) && boot(lab, cell, &kernel) &&
           give_ports(lab, cell);
}

static bool restart(struct lab *lab, const struct cell *cell)
{
    json_auto_t *renewed =
        agent_request(&lab->dut, (struct request){"renew", .lasts_ns = REQUEST_TIMEOUT_NS});
    return renewed && give_ports(lab, cell);
}

static bool connect_guest(struct lab *lab, const struct cell *cell)
{
    json_object_update(lab->dut_facts, lab->guest->facts);
    AUTO_FREE char *flags = boot_flags(cell);
    struct boot_evidence evidence;
    return unpack(lab->guest->greeting, "{s:s, s:s, s:o}", "cmdline", &evidence.cmdline, "log",
                  &evidence.log, "unclaimed", &evidence.unclaimed) &&
           flags_check(flags, &evidence) && agent_tell(&lab->dut, "await_carrier", NULL);
}

static void explain(struct lab *lab)
{
    if (!lab->guest || !(lab->dut.lost || lab->dut_is_silent))
        return;
    AUTO_FREE char *console = file_read_text("/proc/self/fd/%d", lab->guest->console);
    AUTO_FREE char *summary = console_summary(console ? console : "");
    AUTO_FREE char *tail = console_tail(console ? console : "", CONSOLE_LINES_KEPT, "\n");
    if (!lab->dut_facts)
        lab->dut_facts = json_object();
    json_object_update(lab->dut_facts, lab->guest->facts);
    json_object_set_new(lab->dut_facts, "console", json_text(tail));
    failure_append("; %s", summary);
}

static void stop(struct lab *lab)
{
    struct guest *guest = lab->guest;
    if (!guest)
        return;
    agent_stop(&lab->dut);
    agent_stop(&guest->namespace);
    close(guest->console);
    if (lab->trace)
        close(lab->trace);
    json_decref(guest->greeting);
    json_decref(guest->facts);
    free(guest);
}

const struct lab_kind lab_vm = {
    .name = "vm",
    .capabilities = CAN_RECEIVE | CAN_CONFIGURE | CAN_KEEP_TIME | CAN_BOOT | CAN_FILL_TABLES,
    .frame_bytes_max = JUMBO_FRAME_BYTES,
    .needs_root = true,
    .start_s = 0.5,
    .boot_s = 5,
    .slowness = 10,
    .check = check,
    .fetch = fetch,
    .start = start,
    .restart = restart,
    .connect = connect_guest,
    .explain = explain,
    .stop = stop,
};
