/* Restarts a DUT with kexec. All that is needed to find the way back is written after the machine's
 * own boot arguments, so a campaign that was cut off leaves no state that could be lost. */
#include "reboot.h"

#include <inttypes.h>
#include <sys/mman.h>
#include <unistd.h>

#include "boot_flags.h"
#include "common/file.h"
#include "common/memory.h"
#include "host/child.h"
#include "host/progress.h"
#include "kernel/flags.h"
#include "kernel/kernel.h"
#include "reach.h"

#define HOME_FLAG " fwdlab.home="
#define UNKNOWN_FLAGS "Unknown kernel command line parameters"
#define SLOW_REQUEST_NS (600 * SECOND_NS)

/* How a DUT has been booted, and how it was before we came. */
struct boot {
    json_t *owner;
    const char *id, *release, *cmdline, *log;
    const char *ours; /* the part of `cmdline` that we have added, or "" */
    char *home_release, *home_cmdline;
};

static void boot_free(struct boot *boot)
{
    json_decref(boot->owner);
    free(boot->home_release);
    free(boot->home_cmdline);
    *boot = (struct boot){0};
}

/* `boot` is all zeros, or the boot that is about to end. */
static bool learn_boot(struct cabled *cabled, struct agent *agent, struct boot *boot)
{
    json_t *found = reach_dut(cabled, agent, boot->id);
    boot_free(boot);
    boot->owner = found;
    if (!found || !unpack(found, "{s:s, s:s, s:s, s:s}", "id", &boot->id, "release", &boot->release,
                          "cmdline", &boot->cmdline, "log", &boot->log))
        return false;
    const char *ours = strstr(boot->cmdline, HOME_FLAG);
    const char *home = ours ? ours + strlen(HOME_FLAG) : boot->release;
    boot->ours = ours ? ours : strchr(boot->cmdline, '\0');
    boot->home_release = format_text("%.*s", (int)strcspn(home, " "), home);
    boot->home_cmdline = format_text("%.*s", (int)(boot->ours - boot->cmdline), boot->cmdline);
    cabled->is_away = ours && cabled->file.may_reboot;
    return true;
}

static bool pack_modules(const char *folder, struct attachment *archive)
{
    AUTO_CLOSE int file = memfd_create("modules", MFD_CLOEXEC);
    struct child tar = {.argv = (const char *[]){"tar", "-cf", "-", ".", NULL},
                        .folder = folder,
                        .output = file,
                        .errors = STDERR_FILENO,
                        .timeout_ns = SLOW_REQUEST_NS};
    int status;
    if (!child_run(&tar, &status))
        return false;
    if (status != 0)
        return fail("cannot pack the modules in %s", folder);
    return descriptor_map(file, archive);
}

static bool send_modules(struct agent *agent, const struct kernel *kernel)
{
    json_auto_t *has_own =
        agent_ask(agent, "has_modules", json_pack("{s:s}", "release", kernel->release));
    if (!json_is_false(has_own))
        return has_own;
    progress_activity("copying the modules of Linux %s", kernel->release);
    AUTO(file_unmap) struct attachment archive = {0};
    if (!pack_modules(kernel->modules, &archive))
        return false;
    json_auto_t *result = agent_request(
        agent, (struct request){"add_modules", json_pack("{s:s}", "release", kernel->release),
                                archive, SLOW_REQUEST_NS});
    return result;
}

/* With no image, the DUT's installed one of that release. With no flags, as it was. */
static bool depart(struct cabled *cabled, struct agent *agent, const struct boot *boot,
                   const struct kernel *kernel, const char *ours)
{
    AUTO(file_unmap) struct attachment image = {0};
    if (*ours && strstr(boot->home_cmdline, " -- "))
        return fail("the DUT's boot arguments have '--', after which the kernel takes no more");
    cabled->is_away = true; /* if only by its modules */
    if ((kernel->modules && !send_modules(agent, kernel)) ||
        (kernel->image && !file_map(kernel->image, &image)))
        return false;
    const char *release = kernel->image ? kernel->release : boot->home_release;
    progress_activity("booting Linux %s", release);
    json_t *members = json_pack("{s:s, s:s+, s:b}", "release", release, "cmdline",
                                boot->home_cmdline, ours, "or_reboot", !*ours);
    json_auto_t *loaded =
        agent_request(agent, (struct request){"kexec", members, image, SLOW_REQUEST_NS});
    if (loaded)
        agent_stop(agent);
    return loaded;
}

/* A kernel that panics comes back with the installed boot entry. The caller frees the result. */
static char *our_flags(const struct boot *boot, const struct kernel *kernel, const char *flags)
{
    uint64_t digest = 0;
    if (!kernel->image && !*flags)
        return format_text("%s", "");
    if (kernel->image && !file_digest(kernel->image, &digest))
        return NULL;
    return format_text(HOME_FLAG "%s fwdlab.image=%016" PRIx64 " panic=10%s%s", boot->home_release,
                       digest, *flags ? " " : "", flags);
}

/* From Linux 5.14 the log names the words that went to init. */
static bool check_flags(const struct boot *boot, const char *flags)
{
    const char *line = strstr(boot->log, UNKNOWN_FLAGS);
    line = line ? line + strlen(UNKNOWN_FLAGS) : "";
    AUTO_FREE char *words = format_text("%.*s", (int)strcspn(line, "\n"), line);
    json_auto_t *unclaimed = json_array();
    for (char *rest = words; rest;)
        json_array_append_new(unclaimed, json_text(strsep(&rest, " \"")));
    return flags_check(flags, &(struct boot_evidence){boot->cmdline, boot->log, unclaimed});
}

bool reboot_for_cell(struct cabled *cabled, struct lab *lab, const struct cell *cell)
{
    AUTO(boot_free) struct boot boot = {0};
    AUTO(kernel_free) struct kernel kernel = {0};
    if (!learn_boot(cabled, &lab->dut, &boot))
        return false;
    if (!cabled->file.may_reboot)
        return true;
    if (!keeps_home_kernel(cell) && !kernel_obtain(cell->kernel, cell->kernel_repo, &kernel))
        return false;
    AUTO_FREE char *flags = boot_flags(cell), *ours = our_flags(&boot, &kernel, flags);
    if (!ours)
        return false;
    if (strcmp(boot.ours, ours) != 0) {
        if (!depart(cabled, &lab->dut, &boot, &kernel, ours))
            return false;
        bool is_back = learn_boot(cabled, &lab->dut, &boot);
        cabled->is_away = true;
        lab->dut_is_silent = !is_back || strcmp(boot.ours, ours) != 0;
        if (lab->dut_is_silent)
            return is_back ? fail("kernel=%s did not boot; the DUT came back with Linux %s",
                                  cell->kernel, boot.release)
                           : fail_context("kernel=%s did not boot", cell->kernel);
    }
    return check_flags(&boot, flags);
}

bool reboot_home(struct cabled *cabled)
{
    AUTO(agent_stop) struct agent agent = {0};
    AUTO(boot_free) struct boot boot = {0};
    if (!learn_boot(cabled, &agent, &boot))
        return false;
    if (*boot.ours) {
        progress_notice("restarting %s with its own kernel", cabled->file.dut.ssh);
        if (!depart(cabled, &agent, &boot, &(struct kernel){0}, "") ||
            !learn_boot(cabled, &agent, &boot))
            return false;
    }
    return agent_tell(&agent, "remove_modules", NULL);
}
