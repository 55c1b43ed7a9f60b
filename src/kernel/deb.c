/* Takes the image and the modules out of a Debian package. None of its scripts runs. */
#include <archive.h>
#include <archive_entry.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"
#include "kernel_cache.h"
#include "sources.h"

enum { BLOCK_BYTES = 1 << 16 };

static void reader_free(struct archive **reader)
{
    archive_read_free(*reader);
}

static bool refuse(struct archive *reader, const char *package)
{
    const char *cause = archive_error_string(reader);
    return fail("cannot unpack %s: %s", package, cause ? cause : "it is not a Debian package");
}

/* Leaves `outer` at the member that holds the files. */
static bool open_package(struct archive *outer, const char *package)
{
    struct archive_entry *member;
    archive_read_support_format_ar(outer);
    if (archive_read_open_filename(outer, package, BLOCK_BYTES) == ARCHIVE_OK)
        while (archive_read_next_header(outer, &member) == ARCHIVE_OK)
            if (fnmatch("data.tar*", archive_entry_pathname(member), 0) == 0)
                return true;
    return refuse(outer, package);
}

bool deb_check(const char *package)
{
    AUTO(reader_free) struct archive *outer = archive_read_new();
    return open_package(outer, package);
}

static la_ssize_t read_member(struct archive *inner, void *outer, const void **block)
{
    (void)inner;
    size_t bytes;
    la_int64_t offset;
    int result = archive_read_data_block(outer, block, &bytes, &offset);
    return result == ARCHIVE_OK ? (la_ssize_t)bytes : result == ARCHIVE_EOF ? 0 : ARCHIVE_FATAL;
}

/* Where a package's file goes in a cache entry, or NULL. */
static const char *place_of(const char *path)
{
    if (fnmatch("*boot/vmlinuz-*", path, 0) == 0 ||
        fnmatch("*" KERNEL_CACHE_MODULES "/*/vmlinuz", path, 0) == 0)
        return KERNEL_CACHE_IMAGE;
    return strstr(path, KERNEL_CACHE_MODULES "/");
}

/* Only plain files are made, so nothing can lead out of the folder. */
static bool extract(struct archive *inner, struct archive_entry *file, const char *folder)
{
    const char *path = archive_entry_pathname(file), *place = path ? place_of(path) : NULL;
    if (!place || archive_entry_filetype(file) != AE_IFREG || archive_entry_hardlink(file))
        return true;
    AUTO_FREE char *target = format_text("%s/%s", folder, place);
    archive_entry_copy_pathname(file, target);
    return archive_read_extract(inner, file, ARCHIVE_EXTRACT_SECURE_NODOTDOT) == ARCHIVE_OK;
}

bool deb_unpack(const char *package, const char *folder)
{
    AUTO(reader_free) struct archive *outer = archive_read_new();
    AUTO(reader_free) struct archive *inner = archive_read_new();
    if (!open_package(outer, package))
        return false;
    archive_read_support_filter_all(inner);
    archive_read_support_format_tar(inner);
    int result = archive_read_open(inner, outer, NULL, read_member, NULL);
    struct archive_entry *file;
    while (result >= ARCHIVE_WARN &&
           (result = archive_read_next_header(inner, &file)) != ARCHIVE_EOF)
        if (result >= ARCHIVE_WARN && !extract(inner, file, folder))
            break;
    return result == ARCHIVE_EOF || refuse(archive_errno(outer) ? outer : inner, package);
}

char *deb_install(const char *package)
{
    uint64_t digest;
    if (!file_digest(package, &digest))
        return NULL;
    AUTO_FREE char *name = format_text("deb-%016" PRIx64, digest);
    return kernel_cache_get(name, deb_unpack, package);
}
