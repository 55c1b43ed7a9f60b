/* Each repository and recipe has one work tree in the cache, so builds are incremental. */
#include "build.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "git.h"
#include "host/cache.h"
#include "host/child.h"
#include "host/progress.h"
#include "host/scratch.h"
#include "host/shipped.h"
#include "results/store/members.h"

#define SHIPPED_CONFIG "src/kernel/dut.config"
#define BUILD_TIMEOUT_NS (INT64_C(12) * 3600 * SECOND_NS)

struct build {
    const struct recipe *recipe;
    const char *commit;
    const char *tree;
    int log;
    int status; /* of the last program */
};

static bool run_in_tree(struct build *build, const char *const *argv)
{
    struct child child = {.argv = argv,
                          .folder = build->tree,
                          .output = build->log,
                          .errors = build->log,
                          .timeout_ns = BUILD_TIMEOUT_NS};
    return child_run(&child, &build->status);
}

/* With a fixed date and author, a commit always gives the same image; `uname -v` names it. */
static bool make(struct build *build, const char *target)
{
    bool ccache = child_do((const char *[]){"ccache", "--version", NULL}, NULL);
    AUTO_FREE char *path = shipped_path(SHIPPED_CONFIG);
    AUTO_FREE char *config = format_text("KCONFIG_ALLCONFIG=%s", path);
    AUTO_FREE char *version = format_text("KBUILD_BUILD_VERSION=" SHORT_ID, build->commit);
    AUTO_FREE char *jobs = format_text("-j%ld", sysconf(_SC_NPROCESSORS_ONLN));
    bool jobs_are_set = strstr(getenv("MAKEFLAGS") ?: "", "-j");
    return run_in_tree(
        build, (const char *[]){"nice", "make", target, ccache ? "CC=ccache gcc" : "CC=gcc", config,
                                version, "LOCALVERSION=", "KBUILD_BUILD_TIMESTAMP=1970-01-01",
                                "KBUILD_BUILD_USER=fwdlab", "KBUILD_BUILD_HOST=fwdlab",
                                jobs_are_set ? NULL : jobs, NULL});
}

static bool make_image(struct build *build)
{
    return make(build, "allnoconfig") && (build->status != 0 || make(build, "bzImage"));
}

/* What another version's makefiles left behind can break a sound commit. */
static bool make_image_after(struct build *build, const char *previous)
{
    if (!make_image(build))
        return false;
    if (build->status == 0 || !previous ||
        git_run(build->tree, "diff-tree", "--quiet", "-r", previous, build->commit, "--",
                "*Makefile*", "*Kbuild*", "scripts", "tools"))
        return true;
    progress_notice("Building " SHORT_ID " again in a clean tree", build->commit);
    if (ftruncate(build->log, 0) < 0 || lseek(build->log, 0, SEEK_SET) < 0)
        return fail("cannot empty the build's log: %m");
    return git_run(build->tree, "clean", "-dfxq") && make_image(build);
}

static bool compile(struct build *build, const char *product)
{
    const struct recipe *recipe = build->recipe;
    AUTO_FREE char *previous = file_read_text("%s/.git/HEAD", build->tree);
    unlink(product); /* or the last commit's could pass for this one's */
    return git_share_objects(build->tree, recipe->repository) &&
           git_check_out(build->tree, build->commit) &&
           (recipe->command ? run_in_tree(build, recipe->command)
                            : make_image_after(build, previous));
}

static bool check_outcome(const struct build *build, const char *product, const char *log_path)
{
    struct stat status;
    if (build->status == 0)
        return (stat(product, &status) == 0 && S_ISREG(status.st_mode)) ||
               fail("the build left no file %s; see %s", build->recipe->product, log_path);
    AUTO_FREE char *log = file_read_text("%s", log_path);
    return fail("the build failed: %s; see %s", log_cause(log), log_path);
}

static bool keep(const char *product, const char *kept)
{
    AUTO_FREE char *draft = format_text("%s.new", kept);
    return child_do((const char *[]){"cp", "-f", "--", product, draft, NULL}, NULL) &&
           child_do((const char *[]){"sync", draft, NULL}, NULL) && scratch_rename(draft, kept);
}

/* Takes `text`, which is NULL after a failure. */
static char *cache_folder_for(const char *group, const char *prefix, char *text)
{
    AUTO_FREE char *digest = text ? git_digest(text) : NULL;
    free(text);
    AUTO_FREE char *name = format_text("%s/%s%s", group, prefix, digest ?: "");
    return digest ? cache_folder(name) : NULL;
}

static char *workspace_of(const struct recipe *recipe)
{
    char *text = git_common_folder(recipe->repository);
    for (size_t i = 0; text && recipe->command && recipe->command[i]; i++)
        text_append(&text, "\n", recipe->command[i]);
    return cache_folder_for("build-trees", "", text);
}

/* Kernels from another configuration or compiler must not be compared with new ones. */
static char *cached_folder_of(const char *commit)
{
    AUTO_FREE char *path = shipped_path(SHIPPED_CONFIG);
    AUTO_FREE char *config = file_read_text("%s", path);
    char *text = config ? child_read((const char *[]){"gcc", "--version", NULL}, NULL) : NULL;
    if (text)
        text_append(&text, commit, config);
    AUTO_FREE char *prefix = format_text(SHORT_ID "-", commit);
    return cache_folder_for("built-kernels", prefix, text);
}

static bool build_into(const struct recipe *recipe, const char *commit, const char *folder,
                       const char *kept, bool *commit_is_broken)
{
    AUTO_FREE char *workspace = workspace_of(recipe);
    AUTO_CLOSE int lock = workspace ? scratch_lock(workspace) : -1;
    if (lock < 0 || !folder_make(folder))
        return false;
    if (access(kept, F_OK) == 0) /* made by the run that we waited for */
        return true;
    AUTO_FREE char *tree = format_text("%s/source", workspace);
    AUTO_FREE char *product = format_text("%s/%s", tree, recipe->product);
    AUTO_FREE char *log_path = format_text("%s/build.log", folder);
    AUTO_CLOSE int log = scratch_open_log(log_path);
    struct build build = {.recipe = recipe, .commit = commit, .tree = tree, .log = log};
    if (log < 0)
        return false;
    progress_notice("Building " SHORT_ID "; the log is %s", commit, log_path);
    if (!compile(&build, product))
        return false;
    *commit_is_broken = !check_outcome(&build, product, log_path);
    return !*commit_is_broken && keep(product, kept);
}

char *kernel_build(const struct recipe *recipe, const char *commit, const char *folder,
                   bool *commit_is_broken)
{
    *commit_is_broken = false;
    AUTO_FREE char *home = recipe->command ? format_text("%s", folder) : cached_folder_of(commit);
    if (!home)
        return NULL;
    char *kept = format_text("%s/%s", home, basename(recipe->product));
    if (access(kept, F_OK) == 0 || build_into(recipe, commit, home, kept, commit_is_broken))
        return kept;
    free(kept);
    return NULL;
}

char *kernel_build_revision(const char *repository, const char *revision)
{
    AUTO_FREE char *commit = git_resolve(repository, revision);
    struct recipe recipe = {.repository = repository, .product = KERNEL_IMAGE};
    return commit ? kernel_build(&recipe, commit, NULL, &(bool){false}) : NULL;
}
