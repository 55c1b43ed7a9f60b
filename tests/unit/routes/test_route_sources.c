/* Route files: compressed data that is cut or damaged anywhere, pipes, and the cache. */
#include <archive.h>
#include <archive_entry.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tables.h"

enum { ROUTES = 40, PACKED_BYTES_MAX = 4096 };

struct packed {
    char bytes[PACKED_BYTES_MAX];
    size_t size;
};

/* Appends one compressed stream, which holds ROUTES prefixes of its own. */
static void pack(struct packed *packed, const char *filter, int first_octet)
{
    char text[ROUTES * PREFIX_TEXT_BYTES];
    size_t length = 0, used;
    for (int i = 0; i < ROUTES; i++)
        length += (size_t)sprintf(text + length, "%d.%d.0.0/16\n", first_octet, i * 5);
    struct archive *archive = archive_write_new();
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_filetype(entry, AE_IFREG);
    assert_int_equal(archive_write_add_filter_by_name(archive, filter), ARCHIVE_OK);
    archive_write_set_format_raw(archive);
    archive_write_open_memory(archive, packed->bytes + packed->size,
                              sizeof packed->bytes - packed->size, &used);
    archive_write_header(archive, entry);
    archive_write_data(archive, text, length);
    archive_write_free(archive);
    archive_entry_free(entry);
    packed->size += used;
}

static int memory_file(const char *bytes, size_t size)
{
    int descriptor = memfd_create("routes", 0);
    assert_int_equal(pwrite(descriptor, bytes, size, 0), size);
    return descriptor;
}

/* 0 if the bytes are refused. */
static uint64_t digest_of(const char *bytes, size_t size)
{
    AUTO_CLOSE int descriptor = memory_file(bytes, size);
    AUTO(source_close) struct source *source = source_unpack(descriptor);
    AUTO(route_file_free) struct route_file file = {0};
    return route_file_read(source, &file) ? route_file_digest(&file) : 0;
}

static void check_filter(const char *filter, bool has_checksum)
{
    struct packed packed = {0};
    pack(&packed, filter, 10);
    size_t first_size = packed.size;
    pack(&packed, filter, 11);
    uint64_t whole = digest_of(packed.bytes, packed.size);
    assert_true(whole && whole != digest_of(packed.bytes, first_size));
    for (size_t at = 0; at < packed.size; at++) {
        if (at != first_size && digest_of(packed.bytes, at))
            fail_msg("%s cut at %zu of %zu was accepted\n", filter, at, packed.size);
        packed.bytes[at] ^= 4;
        uint64_t damaged = digest_of(packed.bytes, packed.size);
        packed.bytes[at] ^= 4;
        if (has_checksum && damaged && damaged != whole)
            fail_msg("%s damaged at %zu of %zu was misread\n", filter, at, packed.size);
    }
}

static void cut_or_damaged_data_is_never_misread(void **state)
{
    (void)state;
    check_filter("gzip", true);
    check_filter("bzip2", true);
    check_filter("xz", true);
    check_filter("zstd", false); /* libarchive writes it without one */
}

static void a_pipe_can_be_checked_and_loaded_again(void **state)
{
    (void)state;
    static const char text[] = "10.0.0.0/8\n2001:db8::/32\n2001:db8::/48\n";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], text, strlen(text)), strlen(text));
    close(ends[1]);
    AUTO_FREE char *name = format_text("/dev/fd/%d", ends[0]);
    struct table outline;
    assert_true(table_check(&(struct table_request){.name = name}, &outline));
    assert_int_equal(outline.family, 4);
    AUTO(table_free) struct table table = loaded((struct table_request){.name = name, .family = 6});
    assert_int_equal(table.count, 2);
    uint64_t digest;
    assert_true(table_digest(name, &digest));
    static const char rewritten[] = "2001:DB8:0::/48\r\n10.1.2.3/8\r\n2001:db8::/32";
    assert_int_equal(digest, digest_of(rewritten, strlen(rewritten)));
}

enum { LARGE_ROUTES = 2000000 }; /* more than the heap may keep */

static void *load_large(void *name)
{
    AUTO(table_free) struct table table = {0};
    bool is_whole = table_load(&(struct table_request){.name = name}, &table) &&
                    table.count == LARGE_ROUTES &&
                    memcmp(table.prefixes[0].address, (uint8_t[]){10, 0, 0, 0}, 4) == 0;
    return is_whole ? name : NULL;
}

static void a_large_file_is_read_once_for_all_threads(void **state)
{
    (void)state;
    int large = memory_file("", 0);
    AUTO_FCLOSE FILE *out = fdopen(large, "w");
    for (int i = 0; i < LARGE_ROUTES; i++)
        fprintf(out, "10.%d.%d.%d\n", i >> 16, i >> 8 & 0xff, i & 0xff);
    fflush(out);
    AUTO_FREE char *name = format_text("/proc/self/fd/%d", large);
    pthread_t threads[3];
    void *result;
    for (size_t i = 0; i < COUNT_OF(threads); i++)
        pthread_create(&threads[i], NULL, load_large, name);
    for (size_t i = 0; i < COUNT_OF(threads); i++) {
        pthread_join(threads[i], &result);
        assert_non_null(result);
    }
    assert_int_equal(ftruncate(large, 0), 0);
    assert_non_null(load_large(name));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cut_or_damaged_data_is_never_misread),
        cmocka_unit_test(a_pipe_can_be_checked_and_loaded_again),
        cmocka_unit_test(a_large_file_is_read_once_for_all_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
