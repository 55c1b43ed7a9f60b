/* No temporary file is needed, because of the order of writing: records.jsonl is made only once
 * campaign.json is on the disk, and a record counts only once its line is whole. */
#include "store.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "folder.h"
#include "members.h"
#include "resume.h"

struct store {
    char *header_path;
    char *records_path;
    int folder; /* holds the lock */
    int records;
    /* By slot_name(): a record that was there at the start, or the offset of one appended since,
     * so that a long campaign does not grow in memory. */
    json_t *newest;
    json_t *found; /* the one last read back */
};

struct slot_name {
    char text[40];
};

static struct slot_name slot_name(long cell, unsigned repeat)
{
    struct slot_name name;
    snprintf(name.text, sizeof name.text, "%ld/%u", cell, repeat);
    return name;
}

static void remember(void *context, json_t *record)
{
    struct store *store = context;
    struct slot_name name = slot_name(record_cell(record), record_repeat(record));
    json_object_set(store->newest, name.text, record);
}

/* Adds all of `text` to the file and syncs it, or else adds nothing. */
static bool append_synced(int file, const char *path, const char *text)
{
    off_t before = lseek(file, 0, SEEK_END);
    if (dprintf(file, "%s", text) >= 0 && fdatasync(file) == 0)
        return true;
    failure_set("cannot write %s: %m", path);
    if (ftruncate(file, before) != 0)
        failure_prepend("part of a line was left behind");
    return false;
}

static bool lock_folder(struct store *store, const char *folder)
{
    store->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (store->folder < 0)
        return fail("cannot open the folder %s: %m", folder);
    if (flock(store->folder, LOCK_EX | LOCK_NB) == 0)
        return true;
    if (errno == EWOULDBLOCK)
        return fail("another run is writing to %s; wait for it, or choose another --out", folder);
    return fail("cannot lock %s: %m", folder);
}

static int is_foreign(const struct dirent *entry)
{
    return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
           strcmp(entry->d_name, HEADER_FILE) != 0 && strcmp(entry->d_name, "lost+found") != 0;
}

static bool check_unused(const char *folder)
{
    AUTO_FREE struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_foreign, alphasort);
    if (count < 0)
        return fail("cannot list %s: %m", folder);
    if (count > 0)
        failure_set("%s holds %s and is not a campaign; choose a new or empty folder for --out",
                    folder, entries[0]->d_name);
    for (int i = 0; i < count; i++)
        free(entries[i]);
    return count == 0;
}

static bool write_header(const struct store *store, const json_t *campaign)
{
    json_auto_t *header = json_pack("{si}", "format", RECORDS_FORMAT);
    json_object_update_missing(header, (json_t *)campaign);
    AUTO_FREE char *json = json_dumps(header, JSON_INDENT(2));
    AUTO_FREE char *text = format_text("%s\n", json);
    AUTO_CLOSE int file = open(store->header_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (file < 0)
        return fail("cannot write %s: %m", store->header_path);
    if (append_synced(file, store->header_path, text))
        return true;
    unlink(store->header_path);
    return false;
}

static bool write_or_match_header(const struct store *store, const char *folder,
                                  const json_t *campaign)
{
    struct stat status;
    if (stat(store->header_path, &status) != 0 || status.st_size == 0)
        return check_unused(folder) && write_header(store, campaign);
    json_auto_t *stored = header_read(store->header_path);
    if (!stored)
        return false;
    return same_campaign(stored, campaign) ||
           fail("cannot resume %s: %s; choose another --out", folder, failure_message());
}

/* Cuts off a torn last line, and ends a whole one that lacks only its newline. */
static bool mend_tail(const struct store *store, off_t intact_bytes)
{
    char last = '\n';
    if (ftruncate(store->records, intact_bytes) != 0 ||
        (intact_bytes > 0 && pread(store->records, &last, 1, intact_bytes - 1) != 1))
        return fail("cannot mend the end of %s: %m", store->records_path);
    return last == '\n' || append_synced(store->records, store->records_path, "\n");
}

static bool open_records(struct store *store)
{
    store->records = open(store->records_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (store->records < 0 || fsync(store->folder) != 0)
        return fail("cannot write %s: %m", store->records_path);
    struct record_reader reader = {.visit = remember, .context = store};
    return records_read(store->records_path, &reader) && mend_tail(store, reader.intact_bytes);
}

struct store *store_open(const char *folder, const json_t *campaign)
{
    struct store *store = allocate(1, sizeof *store);
    *store = (struct store){.header_path = format_text("%s/" HEADER_FILE, folder),
                            .records_path = format_text("%s/" RECORDS_FILE, folder),
                            .folder = -1,
                            .records = -1,
                            .newest = json_object()};
    if (folder_make(folder) && lock_folder(store, folder) &&
        write_or_match_header(store, folder, campaign) && open_records(store))
        return store;
    store_close(store);
    return NULL;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    close_indirect(&store->records);
    close_indirect(&store->folder);
    json_decref(store->newest);
    json_decref(store->found);
    free(store->header_path);
    free(store->records_path);
    free(store);
}

const json_t *store_find(struct store *store, size_t cell, unsigned repeat)
{
    struct slot_name name = slot_name((long)cell, repeat);
    const json_t *entry = json_object_get(store->newest, name.text);
    if (!json_is_integer(entry))
        return entry;
    json_decref(store->found);
    lseek(store->records, (off_t)json_integer_value(entry), SEEK_SET);
    AUTO_FCLOSE FILE *file = fdopen(dup(store->records), "r");
    store->found = json_loadf(file, JSON_DISABLE_EOF_CHECK, NULL);
    return store->found;
}

bool store_append(struct store *store, json_t *record)
{
    if (!record_check(record))
        return fail_context("cannot write %s", store->records_path);
    AUTO_FREE char *json = record_line(record);
    AUTO_FREE char *line = format_text("%s\n", json);
    off_t offset = lseek(store->records, 0, SEEK_END);
    if (!append_synced(store->records, store->records_path, line))
        return false;
    struct slot_name name = slot_name(record_cell(record), record_repeat(record));
    json_object_set_new(store->newest, name.text, json_integer(offset));
    return true;
}

char *record_line(const json_t *record)
{
    return compact_json(record);
}
