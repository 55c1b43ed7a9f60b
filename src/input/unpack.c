/* Every other compression, and archives of one file, through libarchive. */
#include <archive.h>
#include <archive_entry.h>
#include <stdlib.h>

#include "common/memory.h"
#include "source.h"

struct unpack {
    struct source source;
    struct source *inner;
    struct archive *archive;
    bool opened, inner_failed;
    la_int64_t supplied_bytes;
    char block[1 << 16];
};

static la_ssize_t supply(struct archive *archive, void *context, const void **block)
{
    (void)archive;
    struct unpack *unpack = context;
    if (unpack->inner_failed)
        return ARCHIVE_FATAL;
    ssize_t got = unpack->inner->read(unpack->inner, unpack->block, sizeof unpack->block);
    unpack->inner_failed = got < 0;
    unpack->supplied_bytes += got;
    *block = unpack->block;
    return got;
}

static bool fail_archive(const struct unpack *unpack)
{
    if (unpack->inner_failed)
        return false;
    return fail("the compressed data is truncated or damaged (%s)",
                archive_error_string(unpack->archive) ?: "it cannot be unpacked");
}

static int next_file(struct archive *archive)
{
    struct archive_entry *entry;
    int result = archive_read_next_header(archive, &entry);
    while (result == ARCHIVE_OK && archive_entry_filetype(entry) == AE_IFDIR)
        result = archive_read_next_header(archive, &entry);
    return result;
}

static bool open_archive(struct unpack *unpack)
{
    struct archive *archive = unpack->archive;
    unpack->opened = true;
    archive_read_support_filter_all(archive);
    archive_read_support_format_empty(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip_streamable(archive);
    if (archive_read_open(archive, unpack, NULL, supply, NULL) != ARCHIVE_OK)
        return fail_archive(unpack);
    int result = next_file(archive);
    if (result == ARCHIVE_EOF && !unpack->inner_failed)
        return fail("it is empty");
    unpack->source.compressed = unpack->inner->compressed || archive_filter_count(archive) > 1 ||
                                archive_format(archive) != ARCHIVE_FORMAT_RAW;
    return result == ARCHIVE_OK || fail_archive(unpack);
}

/* libarchive stops without a word where what follows a stream is not the start of another. */
static bool check_end(struct unpack *unpack)
{
    bool is_archive = archive_format(unpack->archive) != ARCHIVE_FORMAT_RAW;
    int result = next_file(unpack->archive);
    if (result == ARCHIVE_OK)
        return fail("the archive holds several files; unpack it and name one");
    const void *block;
    while (supply(unpack->archive, unpack, &block) > 0)
        continue;
    if (result != ARCHIVE_EOF || unpack->inner_failed)
        return fail_archive(unpack);
    la_int64_t used_bytes = archive_filter_bytes(unpack->archive, -1);
    if (!is_archive && used_bytes != unpack->supplied_bytes)
        return fail("the compressed data is truncated or damaged after its byte %lld",
                    (long long)used_bytes);
    return true;
}

static ssize_t read_unpack(struct source *source, void *buffer, size_t size)
{
    struct unpack *unpack = (struct unpack *)source;
    if (!unpack->opened && !open_archive(unpack))
        return -1;
    la_ssize_t got = archive_read_data(unpack->archive, buffer, size);
    if (got > 0)
        return got;
    return (got == 0 ? check_end(unpack) : fail_archive(unpack)) ? 0 : -1;
}

static void close_unpack(struct source *source)
{
    struct unpack *unpack = (struct unpack *)source;
    archive_read_free(unpack->archive);
    source_close(&unpack->inner);
    free(unpack);
}

struct source *source_unpack(int descriptor)
{
    struct unpack *unpack = allocate(1, sizeof *unpack);
    unpack->source = (struct source){.read = read_unpack, .close = close_unpack};
    unpack->inner = source_gunzip(descriptor);
    unpack->archive = archive_read_new();
    return &unpack->source;
}
