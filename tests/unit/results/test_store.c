/* The store through resumes, kills, torn lines and a full disk. Each test has a scratch folder. */
#include <ftw.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/memory.h"
#include "results/store/folder.h"
#include "results/store/members.h"
#include "results/store/store.h"
#include "unit.h"

#define RECORDS "out/" RECORDS_FILE

static struct store *open_with(const char *routes, const char *digest)
{
    json_auto_t *campaign = json_pack("{s{si s[{s[s]}]} s{ss}}", "plan", "cells", 1, "grids",
                                      "routes", routes, "inputs", "table.txt", digest);
    return store_open("out", campaign);
}

static struct store *open_usual(void)
{
    return open_with("view4:1k", "abc");
}

static bool append(struct store *store, unsigned repeat, const char *status)
{
    json_auto_t *record = json_pack("{si s{} si ss s{} so}", "cell", 0, "params", "repeat", repeat,
                                    "status", status, "metrics", "note", json_sprintf("%300s", ""));
    return store_append(store, record);
}

static unsigned first_missing(struct store *store)
{
    unsigned repeat = 1;
    while (store_find(store, 0, repeat))
        repeat++;
    return repeat;
}

static void fill_to(unsigned last)
{
    struct store *store = open_usual();
    assert_non_null(store);
    for (unsigned repeat = first_missing(store); repeat <= last; repeat++)
        assert_true(append(store, repeat, "ok"));
    store_close(store);
}

static off_t size_of(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 ? status.st_size : -1;
}

static void expect_next(void *count, json_t *record)
{
    assert_int_equal(record_repeat(record), ++*(unsigned *)count);
}

/* Checks that the file is whole and holds repeats 1, 2, 3 and so on, once each. */
static unsigned count_records(void)
{
    unsigned count = 0;
    struct record_reader reader = {.visit = expect_next, .context = &count};
    assert_true(records_read(RECORDS, &reader));
    assert_int_equal(reader.intact_bytes, size_of(RECORDS));
    return count;
}

static void write_file(const char *path, const char *text)
{
    AUTO_FCLOSE FILE *file = fopen(path, "w");
    fputs(text, file);
}

static void assert_refused(struct store *store, const char *words)
{
    assert_null(store);
    if (!strstr(failure_message(), words))
        fail_msg("'%s' lacks '%s'\n", failure_message(), words);
}

static void the_newest_record_counts_after_a_resume(void **state)
{
    (void)state;
    struct store *store = open_usual();
    assert_true(append(store, 1, "failed") && append(store, 1, "ok"));
    assert_false(append(store, 2, "splendid"));
    store_close(store);
    store = open_usual();
    assert_string_equal(member_text(store_find(store, 0, 1), "status"), "ok");
    assert_null(store_find(store, 0, 2));
    assert_null(store_find(store, 1, 1));
    store_close(store);
}

static void a_refusal_names_its_cause(void **state)
{
    (void)state;
    struct store *store = open_usual();
    assert_refused(open_usual(), "another run is writing to out");
    store_close(store);
    assert_refused(open_with("view4:1M", "abc"), "routes was \"view4:1k\" and is now \"view4:1M\"");
    assert_refused(open_with("view4:1k", "xyz"), "input file table.txt");
    write_file(RECORDS, "\n{oops}\n");
    assert_refused(open_usual(), "out/records.jsonl:2:");
    assert_int_equal(size_of(RECORDS), 8);
    write_file("out/" HEADER_FILE, "{\"format\": 2}");
    assert_refused(open_usual(), "use a newer fwdlab");
}

static void a_foreign_folder_is_left_alone(void **state)
{
    (void)state;
    mkdir("out", 0777);
    write_file("out/thesis.tex", "");
    assert_refused(open_usual(), "thesis.tex");
    assert_int_equal(size_of("out/" HEADER_FILE), -1);
}

static void a_start_that_was_cut_short_is_made_again(void **state)
{
    (void)state;
    mkdir("out", 0777);
    write_file("out/" HEADER_FILE, "");
    fill_to(1);
    fill_to(2);
    assert_int_equal(count_records(), 2);
}

static void a_line_torn_anywhere_is_mended(void **state)
{
    (void)state;
    fill_to(3);
    off_t whole = size_of(RECORDS);
    for (off_t cut = 1; cut < whole / 3 + 2; cut += cut < 4 ? 1 : 23) {
        assert_int_equal(truncate(RECORDS, whole - cut), 0);
        fill_to(3);
        assert_int_equal(count_records(), 3);
        assert_int_equal(size_of(RECORDS), whole);
    }
}

/* Tells the pipe of each record that the store has accepted. */
static void append_until_killed(int pipe_end)
{
    struct store *store = open_usual();
    for (unsigned repeat = first_missing(store); repeat < 10000; repeat++)
        if (!append(store, repeat, "ok") || write(pipe_end, &repeat, sizeof repeat) < 0)
            break;
    _exit(1);
}

static void kills_lose_and_double_nothing(void **state)
{
    (void)state;
    for (unsigned round = 0; round < 30; round++) {
        int ends[2];
        assert_int_equal(pipe(ends), 0);
        pid_t child = fork();
        assert_true(child >= 0);
        if (child == 0)
            append_until_killed(ends[1]);
        close(ends[1]);
        unsigned accepted = 0;
        for (unsigned told = 0; read(ends[0], &accepted, sizeof accepted) > 0; told++)
            if (told == round % 3)
                kill(child, SIGKILL);
        close(ends[0]);
        waitpid(child, NULL, 0);
        fill_to(0);
        assert_in_range(count_records(), accepted, accepted + 1);
    }
}

static void a_full_disk_leaves_whole_lines(void **state)
{
    (void)state;
    mkdir("out", 0777);
    if (unshare(CLONE_NEWNS) != 0 || mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0 ||
        mount("tmpfs", "out", "tmpfs", 0, "size=16k") != 0)
        skip();
    struct store *store = open_usual();
    unsigned repeat = 1;
    while (repeat < 1000 && append(store, repeat, "ok"))
        repeat++;
    assert_non_null(strstr(failure_message(), "No space left on device"));
    assert_null(store_find(store, 0, repeat));
    store_close(store);
    assert_int_equal(count_records(), repeat - 1);

    assert_null(store_open("out/second", NULL));
    assert_int_equal(rmdir("out/second"), 0); /* so nothing was left in it */

    assert_int_equal(mount(NULL, "out", NULL, MS_REMOUNT, "size=1m"), 0);
    fill_to(repeat + 5);
    assert_int_equal(count_records(), repeat + 5);
    assert_int_equal(umount("out"), 0);
}

static int enter_scratch(void **folder)
{
    *folder = format_text("%s/fwdlab-store-XXXXXX", getenv("TMPDIR") ?: "/tmp");
    return !mkdtemp(*folder) || chdir(*folder) != 0;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

static int remove_scratch(void **folder)
{
    AUTO_FREE char *path = *folder;
    return nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

#define IN_SCRATCH(test) cmocka_unit_test_setup_teardown(test, enter_scratch, remove_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(the_newest_record_counts_after_a_resume),
        IN_SCRATCH(a_refusal_names_its_cause),
        IN_SCRATCH(a_foreign_folder_is_left_alone),
        IN_SCRATCH(a_start_that_was_cut_short_is_made_again),
        IN_SCRATCH(a_line_torn_anywhere_is_mended),
        IN_SCRATCH(kills_lose_and_double_nothing),
        IN_SCRATCH(a_full_disk_leaves_whole_lines),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
