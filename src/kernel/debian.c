/* Fetches a Debian suite's cloud kernel with apt, which checks the archive's signature and each
 * package's hash. It has a state folder of its own, so the machine's lists stay as they are. */
#include <fnmatch.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>

#include "common/memory.h"
#include "host/child.h"
#include "host/progress.h"
#include "host/put_off.h"
#include "host/scratch.h"
#include "kernel_cache.h"
#include "sources.h"

#define DEFAULT_MIRROR "http://deb.debian.org/debian"
#define KEYRING "/usr/share/keyrings/debian-archive-keyring.gpg"
#define ENTRY_NAME "debian-%s"
#define METAPACKAGE "linux-image-cloud-amd64"

bool debian_check(const char *suite)
{
    if (!*suite || suite[strspn(suite, "abcdefghijklmnopqrstuvwxyz-")])
        return fail("'%s' is not the name of a suite, such as bookworm, trixie or sid", suite);
    AUTO_FREE char *name = format_text(ENTRY_NAME, suite);
    return kernel_cache_has(name) ||
           put_off("whether the mirror has a suite '%s', whose kernel is not in the cache", suite);
}

/* The one that this machine uses, if it runs Debian. */
static char *find_mirror(const char *folder)
{
    const char *chosen = getenv("FWDLAB_DEBIAN_MIRROR");
    if (chosen && *chosen)
        return format_text("%s", chosen);
    AUTO_FREE char *own = child_read((const char *[]){"apt-get", "indextargets", "--format",
                                                      "$(REPO_URI)", "Label: Debian", NULL},
                                     folder);
    return own && *own ? format_text("%.*s", (int)strcspn(own, "\n"), own)
                       : format_text(DEFAULT_MIRROR);
}

static bool write_sources(const char *suite, const char *folder)
{
    AUTO_FREE char *mirror = find_mirror(folder);
    AUTO_FREE char *path = format_text("%s/sources.list", folder);
    AUTO_FREE char *line =
        format_text("deb [arch=amd64 signed-by=" KEYRING "] %s %s main", mirror, suite);
    return scratch_replace(path, line);
}

/* The machine's settings hold, for its proxy, but for the hooks that would act on its own state. */
static bool write_settings(const char *folder)
{
    static const char *const fixed =
        "Dir::State::status \"/dev/null\"; Dir::Etc::SourceParts \"/dev/null\";\n"
        "Dir::Etc::Preferences \"/dev/null\"; Dir::Etc::PreferencesParts \"/dev/null\";\n"
        "APT::Architecture \"amd64\"; APT::Default-Release \"\"; Acquire::Languages \"none\";\n"
        "Acquire::AllowInsecureRepositories \"false\"; APT::Get::AllowUnauthenticated \"false\";\n"
        "APT::Update::Error-Mode \"any\"; APT::Sandbox::User \"root\"; quiet \"2\";\n"
        "#clear APT::Update::Pre-Invoke;\n#clear APT::Update::Post-Invoke;\n"
        "#clear APT::Update::Post-Invoke-Success;\n";
    AUTO_FREE char *path = format_text("%s/apt.conf", folder);
    AUTO_FREE char *text = format_text("Dir::State \"%s\"; Dir::Cache \"%s\";\n"
                                       "Dir::Etc::SourceList \"%s/sources.list\";\n%s",
                                       folder, folder, folder, fixed);
    return scratch_replace(path, text);
}

static bool apt_get(const char *folder, const char *command, const char *package)
{
    return child_do((const char *[]){"apt-get", "-c", "apt.conf", command, package, NULL}, folder);
}

/* Newer suites keep the image, the modules and their lists in a package each. */
static bool download(const char *folder)
{
    AUTO_FREE char *needed =
        child_read((const char *[]){"apt-cache", "-c", "apt.conf", "depends", "--recurse",
                                    "--important", METAPACKAGE, NULL},
                   folder);
    for (char *rest = needed; rest;) {
        const char *line = strsep(&rest, "\n");
        if (fnmatch("linux-*-[0-9]*-cloud-amd64", line, 0) == 0 &&
            !apt_get(folder, "download", line))
            return false;
    }
    return needed;
}

static bool unpack_all(const char *folder)
{
    AUTO_FREE char *pattern = format_text("%s/" KERNEL_CACHE_SCRATCH "/*.deb", folder);
    AUTO(globfree) glob_t packages = {0};
    glob(pattern, 0, NULL, &packages);
    for (size_t i = 0; i < packages.gl_pathc; i++)
        if (!deb_unpack(packages.gl_pathv[i], folder))
            return false;
    return true;
}

static bool fetch(const char *suite, const char *folder)
{
    AUTO_FREE char *scratch = format_text("%s/" KERNEL_CACHE_SCRATCH, folder);
    progress_notice("Fetching the kernel of Debian %s", suite);
    return write_sources(suite, scratch) && write_settings(scratch) &&
           apt_get(scratch, "update", NULL) && download(scratch) && unpack_all(folder);
}

char *debian_fetch(const char *suite)
{
    AUTO_FREE char *name = format_text(ENTRY_NAME, suite);
    return kernel_cache_get(name, fetch, suite);
}
