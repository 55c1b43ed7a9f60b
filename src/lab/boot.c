#include "boot.h"

#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/cache.h"
#include "host/progress.h"

/* Under a KVM that works, a kernel needs a fraction of these to start, and to reach our agent. */
#define BANNER_NS (3 * SECOND_NS)
#define TEST_BOOT_NS (10 * SECOND_NS)
#define LOOK_NS (20 * MILLISECOND_NS)

enum kvm_verdict { KVM_UNTRIED, KVM_WORKS, KVM_FAILS };
static const char *const verdict_names[] = {"untried", "works", "fails"};

/* A verdict holds until this machine boots again. It is kept as a link's target, which is written
 * in one step. */
static char *verdict_text(enum kvm_verdict verdict)
{
    AUTO_FREE char *boot = file_read_text("/proc/sys/kernel/random/boot_id");
    return format_text("%s-%s", verdict_names[verdict], boot ? boot : "");
}

static char *verdict_path(void)
{
    AUTO_FREE char *folder = cache_folder("kernels");
    return format_text("%s/kvm", folder ? folder : "/nonexistent");
}

static enum kvm_verdict recall(void)
{
    const char *wish = getenv("FWDLAB_KVM");
    if ((wish && strcmp(wish, "off") == 0) || access("/dev/kvm", F_OK) < 0)
        return KVM_FAILS;
    char kept[128] = "";
    AUTO_FREE char *path = verdict_path();
    AUTO_FREE char *works = verdict_text(KVM_WORKS), *fails = verdict_text(KVM_FAILS);
    if (readlink(path, kept, sizeof kept - 1) < 0)
        return KVM_UNTRIED;
    return strcmp(kept, works) == 0   ? KVM_WORKS
           : strcmp(kept, fails) == 0 ? KVM_FAILS
                                      : KVM_UNTRIED;
}

static void remember(enum kvm_verdict verdict)
{
    AUTO_FREE char *path = verdict_path(), *text = verdict_text(verdict);
    unlink(path);
    if (symlink(text, path) < 0)
        progress_notice("cannot write %s, so the next run will try KVM again", path);
}

static bool shows_banner_soon(int console)
{
    for (int64_t end_ns = now_ns() + BANNER_NS; now_ns() < end_ns && pause_for(LOOK_NS);) {
        AUTO_FREE char *text = file_read_text("/proc/self/fd/%d", console);
        if (text && strstr(text, "Linux version"))
            return true;
    }
    return false;
}

/* The test has no NICs, so that the tester's ports meet one guest only. */
static enum kvm_verdict try_kvm(const struct machine *machine)
{
    struct machine test = *machine;
    test.kvm = true;
    test.sockets = test.cpu = NULL;
    test.flags = "";
    struct agent agent = {0};
    bool works = qemu_start(&test, &agent) && shows_banner_soon(test.console) &&
                 wait_for(agent.channel.input, POLLIN, TEST_BOOT_NS) &&
                 agent_tell(&agent, NULL, NULL);
    agent_stop(&agent);
    return works ? KVM_WORKS : KVM_FAILS;
}

static json_t *boot(const struct machine *machine, struct agent *agent)
{
    if (!machine->kvm && machine->cpu && strncmp(machine->cpu, "host", strlen("host")) == 0) {
        failure_set("cpu=host needs KVM, and this guest is emulated");
        failure_mark(FAILURE_UNSUPPORTED);
        return NULL;
    }
    return qemu_start(machine, agent) ? agent_ask(agent, NULL, NULL) : NULL;
}

json_t *boot_guest(struct machine *machine, struct agent *agent)
{
    enum kvm_verdict known = machine->counts_instructions ? KVM_FAILS : recall();
    enum kvm_verdict verdict = known == KVM_UNTRIED ? try_kvm(machine) : known;
    machine->kvm = verdict == KVM_WORKS;
    json_t *greeting = boot(machine, agent);
    if (greeting && known == KVM_UNTRIED) { /* KVM is not blamed for a kernel that never boots */
        remember(verdict);
        if (verdict == KVM_FAILS)
            progress_notice("KVM failed a test boot, so guests are emulated");
    }
    return greeting;
}
