#include "cache.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "common/memory.h"
#include "read/content.h"

/* Beyond this many prefixes (8.5 MB), files are let go before another is read. */
enum { KEPT_PREFIXES_MAX = 500000 };

struct entry {
    struct entry *next;
    char *name;
    struct route_file file; /* empty if it was let go */
    uint64_t digest;        /* 0 until it has been read */
    bool rereadable;
};

static struct entry *entries;

static size_t prefix_count(const struct entry *entry)
{
    return entry->file.ipv4.count + entry->file.ipv6.count;
}

static struct entry *find_or_add(const char *name)
{
    for (struct entry *entry = entries; entry; entry = entry->next)
        if (strcmp(entry->name, name) == 0)
            return entry;
    struct entry *entry = allocate(1, sizeof *entry);
    *entry = (struct entry){.next = entries, .name = format_text("%s", name)};
    entries = entry;
    return entry;
}

static void make_room(void)
{
    size_t kept = 0;
    for (struct entry *entry = entries; entry; entry = entry->next) {
        if (entry->rereadable && kept + prefix_count(entry) > KEPT_PREFIXES_MAX)
            route_file_free(&entry->file);
        kept += prefix_count(entry);
    }
}

static bool load(struct entry *entry)
{
    AUTO_CLOSE int descriptor = open(entry->name, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0 || fstat(descriptor, &status) != 0)
        return fail("%m");
    if (S_ISDIR(status.st_mode))
        return fail("it is a folder, not a route file");
    entry->rereadable = S_ISREG(status.st_mode);
    make_room();
    AUTO(source_close) struct source *source = source_unpack(descriptor);
    if (!route_file_read(source, &entry->file))
        return false;
    uint64_t digest = route_file_digest(&entry->file);
    if (entry->digest && entry->digest != digest) {
        route_file_free(&entry->file);
        return fail("its routes have changed since this run began");
    }
    entry->digest = digest;
    return true;
}

const struct route_file *route_file_get(const char *name)
{
    struct entry *entry = find_or_add(name);
    if (prefix_count(entry) || load(entry))
        return &entry->file;
    failure_prepend("%s", name);
    return NULL;
}
