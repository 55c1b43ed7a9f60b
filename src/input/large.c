#include "large.h"

#include <errno.h>
#include <stdio_ext.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"
#include "common/stop.h"
#include "host/progress.h"
#include "host/ram.h"
#include "once.h"
#include "source.h"
#include "spool.h"

enum { BLOCK_BYTES = 256 << 10, BLOCKS = 16, STREAM_BUFFER_BYTES = 32 << 10 };
/* No larger capture could be replayed when digests were first stored. */
#define SERIAL_DIGEST_BYTES_MAX (576 << 20)
#define NOTICE_NS (2 * SECOND_NS)

struct large_file {
    int descriptor;
    off_t bytes; /* as it lies on disk; 0 for a pipe */
    bool was_read;
    uint64_t digest;
    struct attachment copy; /* of what a pipe gave */
};

struct reading {
    const char *path;
    struct large_file *file;
    sem_t filled, emptied;
    struct block {
        size_t bytes; /* less than all only in the last */
        char data[BLOCK_BYTES];
    } blocks[BLOCKS];
    atomic_bool abandoned;

    /* The thread's. */
    struct spool copy;
    size_t bytes, bytes_max;
    uint64_t digest;
    int64_t noticed_ns;
    char *failure;

    /* The stream's. */
    const struct block *current;
    size_t taken_blocks, taken_bytes;
    char buffer[STREAM_BUFFER_BYTES];
};

static void *open_file(const void *path)
{
    struct stat status;
    struct large_file file = {.descriptor = source_open(path)};
    if (file.descriptor < 0) {
        failure_prepend("cannot read %s", (const char *)path);
        return NULL;
    }
    if (fstat(file.descriptor, &status) == 0 && S_ISREG(status.st_mode))
        file.bytes = status.st_size;
    return memcpy(allocate(1, sizeof file), &file, sizeof file);
}

static struct large_file *find(const char *path)
{
    return (struct large_file *)once(open_file, path, "large %s", path);
}

static void tell_progress(struct reading *reading)
{
    const struct large_file *file = reading->file;
    if (now_ns() - reading->noticed_ns < NOTICE_NS)
        return;
    reading->noticed_ns = now_ns();
    if (file->bytes)
        progress_notice("reading %s: %zu MB, %d%%", reading->path, reading->bytes / 1000000,
                        (int)(100 * lseek(file->descriptor, 0, SEEK_CUR) / file->bytes));
    else
        progress_notice("reading %s: %zu MB", reading->path, reading->bytes / 1000000);
}

static bool fill(struct reading *reading, struct source *source, struct block *block)
{
    ssize_t got = 1;
    for (block->bytes = 0; got && block->bytes < BLOCK_BYTES; block->bytes += (size_t)got) {
        got = source->read(source, block->data + block->bytes, BLOCK_BYTES - block->bytes);
        if (got < 0)
            return false;
    }
    reading->digest = (reading->bytes < SERIAL_DIGEST_BYTES_MAX ? bytes_digest : bytes_digest_wide)(
        reading->digest, block->data, block->bytes);
    reading->bytes += block->bytes;
    if (reading->bytes > reading->bytes_max)
        return fail("it %s more than the %zu MB of this machine's memory",
                    source->compressed ? "unpacks to" : "has", reading->bytes_max / 1000000);
    tell_progress(reading);
    return (!stop_requested() || fail("interrupted")) &&
           (reading->file->bytes || spool_write(&reading->copy, block->data, block->bytes));
}

static void *read_ahead(void *argument)
{
    struct reading *reading = argument;
    AUTO(source_close) struct source *source = source_unpack(reading->file->descriptor);
    for (size_t count = 0, bytes = BLOCK_BYTES; bytes == BLOCK_BYTES; count++) {
        struct block *block = &reading->blocks[count % BLOCKS];
        (void)TEMP_FAILURE_RETRY(sem_wait(&reading->emptied));
        if (reading->abandoned)
            break;
        if (!fill(reading, source, block)) {
            reading->failure = format_text("%s", failure_message());
            block->bytes = 0;
        }
        bytes = block->bytes;
        sem_post(&reading->filled);
    }
    return NULL;
}

/* A failure looks like the end here, and is reported once the stream is closed. */
static ssize_t take(void *cookie, char *out, size_t bytes)
{
    struct reading *reading = cookie;
    if (!reading->current || reading->taken_bytes == BLOCK_BYTES) {
        if (reading->current)
            sem_post(&reading->emptied);
        (void)TEMP_FAILURE_RETRY(sem_wait(&reading->filled));
        reading->current = &reading->blocks[reading->taken_blocks++ % BLOCKS];
        reading->taken_bytes = 0;
    }
    bytes = MIN(bytes, reading->current->bytes - reading->taken_bytes);
    memcpy(out, reading->current->data + reading->taken_bytes, bytes);
    reading->taken_bytes += bytes;
    return (ssize_t)bytes;
}

static bool conclude(struct reading *reading)
{
    struct large_file *file = reading->file;
    if (file->was_read)
        return file->digest == reading->digest ||
               fail("%s has changed since the campaign began", reading->path);
    file->digest = reading->digest;
    file->was_read = file->bytes || spool_keep(&reading->copy, &file->copy);
    return file->was_read;
}

bool input_read_large(const char *path, bool (*use)(FILE *stream, void *context), void *context)
{
    struct large_file *file = find(path);
    if (!file)
        return false;
    if (file->was_read && !file->bytes)
        return use(fmemopen(file->copy.data, file->copy.bytes, "r"), context);
    AUTO_FREE struct reading *reading = allocate(1, sizeof *reading);
    reading->path = path;
    reading->file = file;
    reading->bytes_max = (size_t)ram_bytes();
    reading->noticed_ns = now_ns();
    sem_init(&reading->filled, 0, 0);
    sem_init(&reading->emptied, 0, BLOCKS);
    lseek(file->descriptor, 0, SEEK_SET);
    pthread_t reader;
    thread_start(&reader, read_ahead, reading);
    FILE *stream = fopencookie(reading, "r", (cookie_io_functions_t){.read = take});
    setvbuf(stream, reading->buffer, _IOFBF, sizeof reading->buffer);
    __fsetlocking(stream, FSETLOCKING_BYCALLER);
    bool used = use(stream, context);
    reading->abandoned = true;
    sem_post(&reading->emptied);
    pthread_join(reader, NULL);
    AUTO_FREE char *failure = reading->failure;
    bool done = failure ? fail("cannot read %s: %s", path, failure) : used && conclude(reading);
    spool_free(&reading->copy);
    return done;
}

bool input_large_digest(const char *path, uint64_t *digest)
{
    const struct large_file *file = find(path);
    *digest = file ? file->digest : 0;
    return file && (file->was_read || fail("%s has not been read", path));
}
