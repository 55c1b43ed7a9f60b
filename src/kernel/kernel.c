#include "kernel.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/utsname.h>

#include "build.h"
#include "common/memory.h"
#include "common/text.h"
#include "git.h"
#include "image.h"
#include "sources.h"

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static bool has_type(const char *path, mode_t type)
{
    struct stat status;
    return stat(path, &status) == 0 && (status.st_mode & S_IFMT) == type;
}

static char *running_image(void)
{
    struct utsname system;
    uname(&system);
    AUTO_FREE char *with_modules = format_text("/lib/modules/%s/vmlinuz", system.release);
    return has_type(with_modules, S_IFREG) ? format_text("%s", with_modules)
                                           : format_text("/boot/vmlinuz-%s", system.release);
}

const char *kernel_revision(const char *name)
{
    return after(name, "git:");
}

char *kernel_local_file(const char *name)
{
    if (after(name, "debian:") || kernel_revision(name))
        return NULL;
    if (strcmp(name, "running") == 0)
        return running_image();
    return format_text("%s%s", name, has_type(name, S_IFDIR) ? "/" KERNEL_IMAGE : "");
}

static bool check_revision(const char *revision, const char *repository)
{
    if (!repository)
        return fail("it needs kernel_repo=DIR, a clone of Linux");
    AUTO_FREE char *commit = git_resolve(repository, revision);
    return commit;
}

static bool check_file(const char *name)
{
    AUTO_FREE char *path = kernel_local_file(name);
    if (!has_type(path, S_IFREG))
        return fail("there is no file %s; give a bzImage, a .deb, a build tree, debian:SUITE or "
                    "git:REV",
                    path);
    if (has_ending(path, ".deb"))
        return deb_check(path);
    AUTO_FREE char *release = image_release(path);
    return release;
}

bool kernel_check(const char *name, const char *repository)
{
    const char *suite = after(name, "debian:"), *revision = kernel_revision(name);
    return (suite      ? debian_check(suite)
            : revision ? check_revision(revision, repository)
                       : check_file(name)) ||
           fail_context("kernel=%s", name);
}

static char *obtain_image(const char *name, const char *repository)
{
    if (after(name, "debian:"))
        return debian_fetch(after(name, "debian:"));
    if (kernel_revision(name))
        return kernel_build_revision(repository, kernel_revision(name));
    if (has_type(name, S_IFDIR))
        return tree_install(name);
    return has_ending(name, ".deb") ? deb_install(name) : kernel_local_file(name);
}

/* Where packages and `make install` put the modules, seen from the image's folder. */
static char *find_modules(const char *image, const char *release)
{
    static const char *const places[] = {"lib/modules", "../lib/modules", "../usr/lib/modules",
                                         ".."};
    AUTO_FREE char *copy = format_text("%s", image);
    const char *folder = dirname(copy);
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        AUTO_FREE char *index = format_text("%s/%s/%s/modules.dep", folder, places[i], release);
        if (has_type(index, S_IFREG))
            return format_text("%s", dirname(index));
    }
    return NULL;
}

bool kernel_obtain(const char *name, const char *repository, struct kernel *kernel)
{
    *kernel = (struct kernel){.image = obtain_image(name, repository)};
    kernel->release = kernel->image ? image_release(kernel->image) : NULL;
    if (!kernel->release)
        return fail("kernel=%s: %s", name, failure_message()); /* never a lack of the DUT's */
    kernel->modules = find_modules(kernel->image, kernel->release);
    return true;
}

void kernel_free(struct kernel *kernel)
{
    free(kernel->image);
    free(kernel->release);
    free(kernel->modules);
    *kernel = (struct kernel){0};
}
