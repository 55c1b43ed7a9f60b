#include "kexec.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <libgen.h>
#include <linux/kexec.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"

#define MODULES "/lib/modules/%s"
#define OURS "/copied-by-fwdlab" /* marks a folder of modules that is not the machine's own */
#define TOOL_TIMEOUT_NS (600 * SECOND_NS)

static enum { STAY, BY_KEXEC, BY_FIRMWARE } departure;

static bool run(const char *const *argv, struct attachment input)
{
    AUTO_FREE char *printed = process_run(argv, input, TOOL_TIMEOUT_NS);
    return printed;
}

static bool exists(const char *folder, const char *rest)
{
    AUTO_FREE char *path = format_text("%s%s", folder, rest);
    return access(path, F_OK) == 0;
}

static const char *release_of(const struct message *request)
{
    const char *release;
    if (!unpack(request->body, "{s:s}", "release", &release))
        return NULL;
    if (*release && *release != '.' && *release != '-' && !strchr(release, '/'))
        return release;
    failure_set("'%s' is not a kernel's release", release);
    return NULL;
}

static bool has_own_modules(const char *release)
{
    AUTO_FREE char *folder = format_text(MODULES, release);
    return exists(folder, "") && !exists(folder, OURS);
}

/* Whether the machine has its own for that "release". */
json_t *op_has_modules(const struct message *request)
{
    const char *release = release_of(request);
    return release ? json_boolean(has_own_modules(release)) : NULL;
}

static bool remove_folder(const char *folder)
{
    return run((const char *[]){"rm", "-rf", "--", folder, NULL}, (struct attachment){0});
}

/* The attachment is a tar archive of the folder's content. */
json_t *op_add_modules(const struct message *request)
{
    const char *release = release_of(request);
    if (!release || has_own_modules(release))
        return result_of(release);
    AUTO_FREE char *folder = format_text(MODULES, release), *mark = format_text("%s" OURS, folder);
    return result_of(
        remove_folder(folder) &&
        run((const char *[]){"mkdir", "-p", mark, NULL}, (struct attachment){0}) &&
        run((const char *[]){"tar", "-xof", "-", "-C", folder, NULL}, request->attachment));
}

/* Removes all that op_add_modules() has ever added. */
json_t *op_remove_modules(const struct message *request)
{
    (void)request;
    AUTO(globfree) glob_t marks = {0};
    glob("/lib/modules/*" OURS, 0, NULL, &marks);
    for (size_t i = 0; i < marks.gl_pathc; i++)
        if (!remove_folder(dirname(marks.gl_pathv[i])))
            return NULL;
    return json_object();
}

/* Only the machine's own tool knows what it takes to mount its root. */
static bool make_initrd(const char *release, int *initrd)
{
    char folder[] = "/var/tmp/fwdlab.XXXXXX";
    if (!mkdtemp(folder))
        return fail("cannot make a folder in /var/tmp: %m");
    AUTO_FREE char *path = format_text("%s/initrd", folder);
    struct attachment none = {0};
    bool made =
        run((const char *[]){"mkinitramfs", "-o", path, release, NULL}, none) ||
        (failure_is_unsupported() && run((const char *[]){"dracut", path, release, NULL}, none));
    *initrd = made ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    unlink(path);
    rmdir(folder);
    return made || fail_context("cannot make an initramfs for Linux %s with mkinitramfs or dracut",
                                release);
}

/* A kernel that has no modules gets none, and neither does an installed one that has none. */
static bool open_initrd(const char *release, int *initrd)
{
    AUTO_FREE char *modules = format_text(MODULES, release);
    if (exists(modules, OURS))
        return make_initrd(release, initrd);
    AUTO_FREE char *debian = format_text("/boot/initrd.img-%s", release);
    AUTO_FREE char *fedora = format_text("/boot/initramfs-%s.img", release);
    *initrd = open(exists(debian, "") ? debian : fedora, O_RDONLY | O_CLOEXEC);
    return true;
}

/* The kernel refuses a file that is open for writing. */
static int open_image(const char *release, struct attachment image)
{
    AUTO_CLOSE int copy = file_in_memory("kernel");
    AUTO_FREE char *path = image.bytes ? format_text("/proc/self/fd/%d", copy)
                                       : format_text("/boot/vmlinuz-%s", release);
    bool copied = write(copy, image.data, image.bytes) == (ssize_t)image.bytes;
    int file = copied ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        failure_set("cannot read the DUT's %s: %m", path);
    return file;
}

static bool load(const char *release, const char *cmdline, struct attachment attached)
{
    AUTO_CLOSE int image = open_image(release, attached), initrd = -1;
    if (image < 0 || !open_initrd(release, &initrd))
        return false;
    if (syscall(SYS_kexec_file_load, image, initrd, strlen(cmdline) + 1, cmdline,
                initrd < 0 ? KEXEC_FILE_NO_INITRAMFS : 0UL) == 0)
        return true;
    return fail("the DUT cannot load Linux %s: %m%s", release,
                errno == ENOSYS  ? "; its kernel needs KEXEC_FILE"
                : errno == EPERM ? "; under Secure Boot it takes only signed kernels"
                                 : "");
}

/* Loads the attached image, or else the installed one of that "release". With "or_reboot", one that
 * cannot be loaded leads to an ordinary reboot. */
json_t *op_kexec(const struct message *request)
{
    const char *release = release_of(request), *cmdline;
    int or_reboot;
    if (!release ||
        !unpack(request->body, "{s:s, s:b}", "cmdline", &cmdline, "or_reboot", &or_reboot))
        return NULL;
    departure = load(release, cmdline, request->attachment) ? BY_KEXEC
                : or_reboot                                 ? BY_FIRMWARE
                                                            : STAY;
    return result_of(departure != STAY);
}

void kexec_start(void)
{
    if (departure == STAY || fork() != 0)
        return;
    setsid();
    int nothing = open("/dev/null", O_RDWR);
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        dup2(nothing, descriptor);
    closefrom(STDERR_FILENO + 1);
    sleep(1); /* lets SSH say goodbye; without that, the controller only notices later */
    if (access("/run/systemd/system", F_OK) == 0)
        execlp("systemctl", "systemctl", departure == BY_KEXEC ? "kexec" : "reboot", NULL);
    sync();
    reboot(departure == BY_KEXEC ? RB_KEXEC : RB_AUTOBOOT);
    _exit(EXIT_FAILURE);
}
