#include "files.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "host/capture.h"
#include "input/copy.h"
#include "input/large.h"
#include "kernel/git.h"
#include "kernel/kernel.h"
#include "lab/lab.h"
#include "routes/listed.h"
#include "ruleset/ruleset.h"

static bool digest_nft(const char *name, uint64_t *digest)
{
    const struct ruleset *ruleset = ruleset_get(RULESET_NFT, name);
    *digest = ruleset ? ruleset->digest : 0;
    return ruleset;
}

static bool digest_bytes(const char *path, uint64_t *digest)
{
    const struct attachment *content = input_bytes(path);
    *digest = content ? bytes_digest(0, content->data, content->bytes) : 0;
    return content;
}

/* Adds a digest, or compares it with the one that is there. */
static bool note_digest(json_t *inputs, const char *name, const char *text)
{
    const char *known = json_string_value(json_object_get(inputs, name));
    if (!known)
        json_object_set_new(inputs, name, json_string(text));
    return !known || strcmp(known, text) == 0 ||
           fail("%s has changed since the campaign began", name);
}

static bool note_input(json_t *inputs, const char *path,
                       bool (*digest_of)(const char *, uint64_t *))
{
    uint64_t digest;
    if (!digest_of(path, &digest))
        return false;
    AUTO_FREE char *text = format_text("%016" PRIx64, digest);
    return note_digest(inputs, path, text);
}

/* A name such as HEAD may come to mean another commit. */
static bool note_commit(json_t *inputs, const struct cell *cell, bool again)
{
    const char *revision = kernel_revision(cell->kernel);
    if (!revision || !cell->kernel_repo)
        return true;
    AUTO_FREE char *name = format_text("%s in %s", cell->kernel, cell->kernel_repo);
    if (!again && json_object_get(inputs, name))
        return true;
    AUTO_FREE char *commit = git_resolve(cell->kernel_repo, revision);
    return commit ? note_digest(inputs, name, commit) : fail_context("kernel=%s", cell->kernel);
}

/* A kernel is found by the files around it, so it is not copied. */
static bool note_kernel(json_t *inputs, const struct cell *cell, bool again)
{
    bool is_remote = cell->lab->file && strcmp(cell->kernel, "running") == 0;
    AUTO_FREE char *path =
        cell->lab->capabilities & CAN_BOOT && !is_remote ? kernel_local_file(cell->kernel) : NULL;
    /* For one that cannot be read, the lab has better advice. */
    bool is_due = path && (again || (!json_object_get(inputs, path) && access(path, R_OK) == 0));
    return (!is_due || note_input(inputs, path, file_digest)) && note_commit(inputs, cell, again);
}

static const char *table_file(const char *name)
{
    return name && listed_is_file(name) ? name : NULL;
}

bool inputs_note(json_t *inputs, const struct cell *cell, bool again)
{
    const struct {
        const char *path;
        bool (*digest_of)(const char *, uint64_t *);
    } files[] = {
        {table_file(cell->table.name), table_digest},
        {table_file(cell->traffic.source.list), table_digest},
        {table_file(cell->traffic.destination.list), table_digest},
        {table_file(cell->flood.source.list), table_digest},
        {table_file(cell->flood.destination.list), table_digest},
        {cell->nft, digest_nft},
        {cell->iptables, digest_bytes},
        {cell->sysctl_file, digest_bytes},
        {cell->setup, digest_bytes},
        {cell->path_file, digest_bytes},
        {cell->replay, input_large_digest},
        {cell->lab->file ? cell->lab->name : NULL, digest_bytes},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++)
        if (files[i].path && !json_object_get(inputs, files[i].path) &&
            !note_input(inputs, files[i].path, files[i].digest_of))
            return false;
    json_auto_t *maps = cell_group(cell, "xdp_map");
    const char *name;
    json_t *file;
    json_object_foreach(maps, name, file)
        if (listed_is_file(json_string_value(file)) &&
            !json_object_get(inputs, json_string_value(file)) &&
            !note_input(inputs, json_string_value(file), digest_bytes))
            return false;
    return note_kernel(inputs, cell, again);
}

static bool claim(json_t *outputs, const char *path)
{
    bool is_new = !json_object_get(outputs, path);
    json_object_set_new(outputs, path, json_true());
    return is_new;
}

bool outputs_note(json_t *outputs, const struct cell *cell)
{
    if (cell->capture && !claim(outputs, cell->capture))
        return fail("capture=%s would be overwritten; give each cell a file of its own",
                    cell->capture);
    if (cell->capture && !capture_check(cell->capture))
        return false;
    return cell->lab->capabilities & CAN_KEEP_TIME ||
           (claim(outputs, cell->lab_argument) && cell->repeats == 1) ||
           fail("%s can hold the frames of one trial only; give each cell a file of its own, and "
                "one repeat",
                cell->lab_argument);
}

bool outputs_spare(json_t *outputs, const char *input)
{
    struct stat read, written;
    const char *path;
    json_t *unused;
    json_object_foreach(outputs, path, unused)
        if (stat(input, &read) == 0 && stat(path, &written) == 0 && read.st_dev == written.st_dev &&
            read.st_ino == written.st_ino)
            return fail("writing %s would overwrite the input file %s", path, input);
    return true;
}
