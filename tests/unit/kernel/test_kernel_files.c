/* Images, packages and the initramfs, with made-up files in a scratch folder. */
#include <archive.h>
#include <archive_entry.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/json.h"
#include "common/memory.h"
#include "host/scratch.h"
#include "kernel/initramfs.h"
#include "unit.h"

#define RELEASE "9.9.0-test"

static char folder[] = "/tmp/fwdlab-test-XXXXXX";
static char image[1024];

static int set_up(void **state)
{
    (void)state;
    snprintf(image + 0x202, 5, "HdrS");
    image[0x20f] = 1;
    snprintf(image + 0x300, 99, RELEASE " (someone@somewhere) #1 SMP");
    return !mkdtemp(folder) || chdir(folder) || setenv("FWDLAB_CACHE", folder, 1);
}

static int tear_down(void **state)
{
    (void)state;
    return !scratch_remove(folder);
}

static void write_file(const char *path, const void *data, size_t bytes)
{
    AUTO_FCLOSE FILE *file = fopen(path, "w");
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
}

static void add_member(struct archive *writer, const char *path, const void *data, size_t bytes)
{
    struct archive_entry *entry = archive_entry_new();
    archive_entry_set_pathname(entry, path);
    archive_entry_set_mode(entry, AE_IFREG | 0644);
    archive_entry_set_size(entry, (la_int64_t)bytes);
    assert_int_equal(archive_write_header(writer, entry), ARCHIVE_OK);
    archive_write_data(writer, data, bytes);
    archive_entry_free(entry);
}

/* A package with the image at `path`, less `cut_bytes` at the end of its data. */
static void write_package(const char *name, const char *path, size_t cut_bytes)
{
    char data[1 << 14];
    size_t bytes;
    struct archive *tar = archive_write_new(), *ar = archive_write_new();
    archive_write_set_format_ustar(tar);
    archive_write_add_filter_xz(tar);
    archive_write_set_bytes_in_last_block(tar, 1);
    archive_write_open_memory(tar, data, sizeof data, &bytes);
    add_member(tar, path, image, sizeof image);
    archive_write_free(tar);
    archive_write_set_format_ar_svr4(ar);
    archive_write_open_filename(ar, name);
    add_member(ar, "debian-binary", "2.0\n", 4);
    add_member(ar, "data.tar.xz", data, bytes - cut_bytes);
    archive_write_free(ar);
}

static void assert_refused(bool accepted, const char *mention)
{
    assert_false(accepted);
    if (!strstr(failure_message(), mention))
        fail_msg("%s", failure_message());
}

static void an_image_states_its_release(void **state)
{
    (void)state;
    write_file("bzImage", image, sizeof image);
    AUTO(kernel_free) struct kernel kernel = {0};
    assert_true(kernel_check("bzImage", NULL) && kernel_obtain("bzImage", NULL, &kernel));
    assert_string_equal(kernel.release, RELEASE);
    assert_null(kernel.modules);
}

static void bad_values_are_refused_with_advice(void **state)
{
    (void)state;
    write_file("vmlinux", "\177ELF", 4);
    write_file("text.deb", "hello", 5);
    assert_refused(kernel_check("vmlinux", NULL), "not an x86 bzImage");
    assert_refused(kernel_check("text.deb", NULL), "cannot unpack text.deb");
    assert_refused(kernel_check(".", NULL), "no file ./arch/x86/boot/bzImage");
    assert_refused(kernel_check("debian:../x", NULL), "not the name of a suite");
    assert_refused(kernel_check("git:v6.1", NULL), "kernel_repo");
}

static void a_package_gives_its_image_wherever_it_lies(void **state)
{
    (void)state;
    const char *const paths[] = {"./boot/vmlinuz-" RELEASE,
                                 "./usr/lib/modules/" RELEASE "/vmlinuz"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        write_package("good.deb", paths[i], 0);
        AUTO(kernel_free) struct kernel kernel = {0};
        assert_true(kernel_obtain("good.deb", NULL, &kernel));
        assert_string_equal(kernel.release, RELEASE);
    }
}

static void a_bad_package_leaves_nothing(void **state)
{
    (void)state;
    struct kernel kernel;
    write_package("bad.deb", "./usr/share/doc/copyright", 0);
    assert_refused(kernel_obtain("bad.deb", NULL, &kernel), "holds no kernel image");
    write_package("bad.deb", "./boot/vmlinuz-" RELEASE, 100);
    assert_refused(kernel_obtain("bad.deb", NULL, &kernel), "cannot unpack");
    write_package("bad.deb", "./lib/modules/../../../outside", 0);
    assert_refused(kernel_obtain("bad.deb", NULL, &kernel), "cannot unpack");
    AUTO(globfree) glob_t found = {0};
    assert_int_equal(glob("kernels/{*.partial,outside}", GLOB_BRACE, NULL, &found), GLOB_NOMATCH);
}

static void a_build_tree_installs_its_modules(void **state)
{
    (void)state;
    static const char rule[] =
        "modules_install: ; mkdir -p $(INSTALL_MOD_PATH)/lib/modules/" RELEASE;
    assert_true(folder_make("tree/arch/x86/boot"));
    write_file("tree/arch/x86/boot/bzImage", image, sizeof image);
    write_file("tree/Makefile", rule, strlen(rule));
    write_file("tree/modules.order", "veth.o", 6);
    write_file("tree/veth.ko", "x", 1);
    AUTO(kernel_free) struct kernel kernel = {0};
    assert_true(kernel_obtain("tree", NULL, &kernel));
    assert_true(kernel.modules && strstr(kernel.modules, "/kernels/tree-"));
    write_file("tree/modules.order", "kernel/veth.ko", 14); /* as Linux 3.x has it */
    AUTO(kernel_free) struct kernel older = {0};
    assert_true(kernel_obtain("tree", NULL, &older) && older.modules);
}

static json_t *list_archive(int file)
{
    json_t *paths = json_object();
    struct archive *reader = archive_read_new();
    struct archive_entry *entry;
    lseek(file, 0, SEEK_SET);
    archive_read_support_format_cpio(reader);
    assert_int_equal(archive_read_open_fd(reader, file, 4096), ARCHIVE_OK);
    while (archive_read_next_header(reader, &entry) == ARCHIVE_OK)
        json_add_count(paths, archive_entry_pathname(entry), 1);
    archive_read_free(reader);
    return paths;
}

static void the_initramfs_has_the_wanted_modules_and_what_they_need(void **state)
{
    (void)state;
    static const char index[] = "m/virtio_net.ko.xz: m/failover.ko\nm/veth.ko: m/failover.ko\n"
                                "m/sound.ko:\nm/failover.ko:\n";
    const char *const files[] = {"m/virtio_net.ko.xz", "m/failover.ko",       "m/veth.ko",
                                 "modules.dep.bin",    "modules.builtin.bin", "modules.alias.bin",
                                 "modules.softdep"};
    assert_true(folder_make("m"));
    for (size_t i = 0; i < COUNT_OF(files); i++)
        write_file(files[i], "x", 1);
    write_file("modules.dep", index, strlen(index));
    AUTO_CLOSE int file = initramfs_make(
        &(struct kernel){.release = (char *)RELEASE, .modules = folder}, "/bin/true");
    json_auto_t *paths = list_archive(file);
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        AUTO_FREE char *path = format_text("lib/modules/" RELEASE "/%s", files[i]);
        assert_int_equal(json_get_count(paths, path), 1);
    }
    assert_int_equal(json_get_count(paths, "lib/modules/" RELEASE "/m/sound.ko"), 0);
    assert_int_equal(json_get_count(paths, "init"), 1);
    assert_int_equal(json_get_count(paths, "lib64/ld-linux-x86-64.so.2"), 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_image_states_its_release),
        cmocka_unit_test(bad_values_are_refused_with_advice),
        cmocka_unit_test(a_package_gives_its_image_wherever_it_lies),
        cmocka_unit_test(a_bad_package_leaves_nothing),
        cmocka_unit_test(a_build_tree_installs_its_modules),
        cmocka_unit_test(the_initramfs_has_the_wanted_modules_and_what_they_need),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
