#include "initramfs.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <glob.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/process.h"

#define LDD_TIMEOUT_NS (30 * SECOND_NS)

/* The guest's kernel loads these on demand. What they depend on comes along. */
static const char *const wanted_modules[] = {
    "*/virtio_pci.ko*", "*/virtio_console.ko*", "*/virtio_net.ko*", "*/veth.ko*",
    "*/af_packet.ko*",  "*/ipv6.ko*",           "*/crc32c*",        "*/netfilter/nf*",
    "*/net/sched/*",    "*/8021q.ko*",          "*/vxlan.ko*",      "*/net/geneve.ko*",
    "*/ipip.ko*",       "*/ip_gre.ko*",         "*/ip6_gre.ko*",    "*/net/mpls/*",
    "*/netfilter/x*",   "*/netfilter/ip*t_*",   "*/bridge.ko*",     "*/vrf.ko*",
};
static const char *const module_indexes[] = {"modules.dep.bin", "modules.alias.bin",
                                             "modules.builtin.bin", "modules.softdep"};
/* Left out where this machine lacks them. `setup` scripts may use any. nft looks names
 * up in the plain files. */
static const char *const programs[] = {"/sbin/modprobe",
                                       "/usr/sbin/nft",
                                       "/usr/sbin/iptables-restore",
                                       "/usr/sbin/iptables-save",
                                       "/usr/sbin/ip6tables-restore",
                                       "/usr/sbin/ip6tables-save",
                                       "/usr/sbin/iptables",
                                       "/usr/sbin/ip6tables",
                                       "/bin/sh",
                                       "/bin/cat",
                                       "/bin/sleep",
                                       "/usr/bin/seq",
                                       "/sbin/ip",
                                       "/sbin/tc",
                                       "/sbin/bridge",
                                       "/sbin/sysctl"};
#define IPTABLES_EXTENSIONS "/usr/lib/*/xtables/*.so"
static const char *const plain_files[] = {"/etc/protocols", "/etc/services"};

struct image {
    struct archive *writer;
    json_t *paths; /* those that it has, as an object's keys */
};

static bool write_header(struct image *image, const char *path, mode_t mode, off_t bytes)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_copy_pathname(entry, path + 1);
    archive_entry_set_mode(entry, mode);
    archive_entry_set_size(entry, bytes);
    archive_entry_set_nlink(entry, 1);
    archive_entry_set_rdev(entry, S_ISCHR(mode) ? makedev(5, 1) : 0); /* the console */
    int result = archive_write_header(image->writer, entry);
    archive_entry_free(entry);
    json_object_set_new_nocheck(image->paths, path, json_true());
    return result >= ARCHIVE_WARN || fail("%s", archive_error_string(image->writer));
}

/* The kernel makes no folder by itself. */
static bool add_folders(struct image *image, const char *path)
{
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));) {
        AUTO_FREE char *folder = format_text("%.*s", (int)(slash - path), path);
        if (!json_object_get(image->paths, folder) &&
            !write_header(image, folder, S_IFDIR | 0755, 0))
            return false;
    }
    return true;
}

static bool add_file(struct image *image, const char *source, const char *path)
{
    if (json_object_get(image->paths, path))
        return true;
    struct stat status;
    AUTO_CLOSE int file = open(source, O_RDONLY | O_CLOEXEC);
    if (file < 0 || fstat(file, &status) < 0)
        return fail("cannot read %s: %m", source);
    if (!add_folders(image, path) || !write_header(image, path, S_IFREG | 0755, status.st_size))
        return false;
    char block[1 << 16];
    for (ssize_t bytes; (bytes = read(file, block, sizeof block));)
        if (bytes < 0 || archive_write_data(image->writer, block, (size_t)bytes) != bytes)
            return fail("cannot copy %s: %m", source);
    return true;
}

/* ldd fails for a static program, and otherwise prints "NAME => PATH (ADDRESS)". */
static bool add_program(struct image *image, const char *source, const char *path)
{
    AUTO_FREE char *libraries =
        process_run((const char *[]){"ldd", source, NULL}, (struct attachment){0}, LDD_TIMEOUT_NS);
    for (char *rest = libraries; rest;) {
        const char *word = strsep(&rest, " \t\n");
        if (*word == '/' && !add_file(image, word, word))
            return false;
    }
    return add_file(image, source, path);
}

static bool add_tools(struct image *image)
{
    for (size_t i = 0; i < COUNT_OF(programs); i++)
        if (access(programs[i], X_OK) == 0 && !add_program(image, programs[i], programs[i]))
            return false;
    for (size_t i = 0; i < COUNT_OF(plain_files); i++)
        if (access(plain_files[i], R_OK) == 0 && !add_file(image, plain_files[i], plain_files[i]))
            return false;
    AUTO(globfree) glob_t extensions = {0};
    glob(IPTABLES_EXTENSIONS, 0, NULL, &extensions);
    for (size_t i = 0; i < extensions.gl_pathc; i++)
        if (!add_file(image, extensions.gl_pathv[i], extensions.gl_pathv[i]))
            return false;
    return true;
}

static bool add_module_file(struct image *image, const struct kernel *kernel, const char *name)
{
    AUTO_FREE char *source = format_text("%s/%s", kernel->modules, name);
    AUTO_FREE char *path = format_text("/lib/modules/%s/%s", kernel->release, name);
    return add_file(image, source, path);
}

static bool is_wanted(const char *module)
{
    for (size_t i = 0; i < COUNT_OF(wanted_modules); i++)
        if (fnmatch(wanted_modules[i], module, 0) == 0)
            return true;
    return false;
}

/* A line of modules.dep is "MODULE: ALL THAT IT NEEDS". */
static bool add_modules(struct image *image, const struct kernel *kernel)
{
    AUTO_FREE char *index = file_read_text("%s/modules.dep", kernel->modules);
    for (char *rest = index; rest;) {
        char *line = strsep(&rest, "\n");
        const char *name = strsep(&line, ":");
        for (bool wanted = is_wanted(name); wanted && name; name = strsep(&line, " "))
            if (*name && !add_module_file(image, kernel, name))
                return false;
    }
    for (size_t i = 0; index && i < COUNT_OF(module_indexes); i++)
        if (!add_module_file(image, kernel, module_indexes[i]))
            return false;
    return index;
}

static bool fill(struct image *image, const struct kernel *kernel, const char *init)
{
    return add_folders(image, "/proc/") && add_folders(image, "/sys/") &&
           add_folders(image, "/dev/") && write_header(image, "/dev/console", S_IFCHR | 0600, 0) &&
           add_program(image, init, "/init") && add_tools(image) &&
           (!kernel->modules || add_modules(image, kernel));
}

int initramfs_make(const struct kernel *kernel, const char *init)
{
    int file = memfd_create("initramfs", MFD_CLOEXEC);
    json_auto_t *paths = json_object();
    struct image image = {archive_write_new(), paths};
    archive_write_set_format_cpio_newc(image.writer);
    bool made = (archive_write_open_fd(image.writer, file) == ARCHIVE_OK || fail("%m")) &&
                fill(&image, kernel, init) &&
                (archive_write_close(image.writer) == ARCHIVE_OK || fail("%m"));
    archive_write_free(image.writer);
    if (made)
        return file;
    failure_prepend("cannot make the initramfs");
    close(file);
    return -1;
}
