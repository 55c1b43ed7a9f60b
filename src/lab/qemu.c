#include "qemu.h"

#include <fcntl.h>
#include <unistd.h>

#include "common/memory.h"
#include "host/command.h"
#include "host/shipped.h"
#include "kernel/initramfs.h"
#include "namespace.h"

#define MEMORY "2G"
#define HELP_TIMEOUT_NS (30 * SECOND_NS)
/* Any oops ends the guest at once. The timer check is a race that a busy host makes it lose.
 * After a pause, the watchdog of the clock source would give the TSC up for a slow timer. */
#define OWN_FLAGS "console=ttyS0 earlyprintk=ttyS0 oops=panic panic=-1 no_timer_check tsc=reliable"
/* One instruction is one tick of the TSC, so tell the kernel and spare it a rounded guess. To
 * calibrate the APIC's timer it would poll for 200 million of them, which takes seconds. */
#define COUNTING_FLAGS " tsc_early_khz=1000000 nolapic_timer"
enum { SEND_RING_FRAMES = 1024 };

/* An option and its formatted value. */
#define add(command, option, ...) (command_add(command, option), command_add(command, __VA_ARGS__))

/* QEMU is root, so it gets no path that the user chose, only files that we could open. */
enum {
    INHERITED_IMAGE = LAUNCH_FIRST_FILE,
    INHERITED_INITRAMFS,
    INHERITED_CONSOLE,
    INHERITED_TRACE,
    INHERITED_PLUGIN,
};

/* With no defaults there is no NIC, and so no way to the host's network. */
static void add_machine(struct command *command, const struct machine *machine)
{
    command_add_all(command,
                    (const char *[]){"-nodefaults", "-no-user-config", "-no-reboot", NULL});
    add(command, "-display", "none");
    add(command, "-sandbox", "on,obsolete=deny,elevateprivileges=deny,spawn=deny");
    add(command, "-accel", "%s", machine->kvm ? "kvm" : "tcg");
    /* The record has what the guest found, so QEMU need not list the features that it lacks. */
    add(command, "-cpu", "%s,check=off",
        machine->cpu   ? machine->cpu
        : machine->kvm ? "host"
                       : "max");
    add(command, "-object", "memory-backend-memfd,id=memory,size=" MEMORY ",share=on");
    add(command, "-machine", "pc,memory-backend=memory");
    add(command, "-m", MEMORY);
    if (machine->counts_instructions) /* its clock follows the host's only while it is idle */
        add(command, "-icount", "shift=0,sleep=on");
    if (machine->trace)
        add(command, "-plugin", "/proc/self/fd/%d,fd=%d", INHERITED_PLUGIN, INHERITED_TRACE);
}

static void add_boot(struct command *command, const struct machine *machine)
{
    add(command, "-kernel", "/proc/self/fd/%d", INHERITED_IMAGE);
    add(command, "-initrd", "/proc/self/fd/%d", INHERITED_INITRAMFS);
    add(command, "-append", OWN_FLAGS "%s%s%s", machine->counts_instructions ? COUNTING_FLAGS : "",
        *machine->flags ? " " : "", machine->flags);
    add(command, "-serial", "file:/proc/self/fd/%d", INHERITED_CONSOLE);
    add(command, "-chardev", "stdio,id=control,signal=off");
    add(command, "-device", "virtio-serial-pci,max_ports=2");
    add(command, "-device", "virtserialport,chardev=control,nr=1");
}

/* The long send ring rides out a stall of the tester. Under emulation QEMU crashes if a vhost
 * device has MSI-X vectors. */
static void add_nic(struct command *command, const struct machine *machine, enum side side)
{
    const char *name = side_name(side);
    add(command, "-chardev", "socket,id=%s,path=%s/%s", name, machine->sockets, name);
    add(command, "-netdev", "vhost-user,id=%s,chardev=%s", name, name);
    add(command, "-device", "virtio-net-pci,netdev=%s,mac=%s,romfile=,tx_queue_size=%d%s", name,
        lab_mac(side, HOST_DUT), SEND_RING_FRAMES, machine->kvm ? "" : ",vectors=0");
}

static bool launch(const struct machine *machine, int image, int initramfs, struct agent *agent)
{
    AUTO_FREE char *path = shipped_path("src/plugin/fwdlab-trace.so");
    AUTO_CLOSE int plugin = open(path, O_RDONLY | O_CLOEXEC);
    if (machine->trace && plugin < 0)
        return fail("cannot read %s: %m", path);
    AUTO(command_free) struct command command = {0};
    add_machine(&command, machine);
    add_boot(&command, machine);
    for (enum side side = 0; machine->sockets && side < SIDE_COUNT; side++)
        add_nic(&command, machine, side);
    return agent_start(
        agent, "the guest",
        (struct job){.program = PROGRAM_QEMU,
                     .arguments = command.argv,
                     .joins = namespace_join(machine->namespace).joins,
                     .cpu = machine->host_cpu < 0 ? NULL : &machine->host_cpu,
                     .files = {image, initramfs, machine->console, machine->trace, plugin}});
}

bool qemu_start(const struct machine *machine, struct agent *agent)
{
    AUTO_CLOSE int image = open(machine->kernel->image, O_RDONLY | O_CLOEXEC);
    if (image < 0)
        return fail("cannot read %s: %m", machine->kernel->image);
    AUTO_FREE char *init = shipped_path("dut-config/fwdlab-dut");
    AUTO_CLOSE int initramfs = initramfs_make(machine->kernel, init);
    return initramfs >= 0 && launch(machine, image, initramfs, agent);
}

/* Each model starts a line, in older versions after "x86". A blank line ends them; flags follow. */
static bool lists_model(char *help, const char *cpu)
{
    size_t length = strcspn(cpu, ",");
    for (const char *line; (line = strsep(&help, "\n")) && *line;) {
        if (strstr(line, "x86 ") == line)
            line += strlen("x86 ");
        line += strspn(line, " ");
        if (strcspn(line, " ") == length && strncmp(line, cpu, length) == 0)
            return true;
    }
    return false;
}

bool qemu_check(const char *cpu)
{
    AUTO_FREE char *models = process_run((const char *[]){QEMU, "-cpu", "help", NULL},
                                         (struct attachment){0}, HELP_TIMEOUT_NS);
    if (!models)
        return fail_context("lab=vm needs the package qemu-system-x86");
    return !cpu || lists_model(models, cpu) ||
           fail("cpu=%s: QEMU has no such model; '" QEMU " -cpu help' lists them", cpu);
}
