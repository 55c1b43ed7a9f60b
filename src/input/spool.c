#include "spool.h"

#include <fcntl.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/file.h"
#include "common/memory.h"

enum { HEAP_BYTES_MAX = 32 << 20, PAGE_BYTES = 4096 };

static atomic_size_t heap_bytes;

static bool fits_heap(size_t bytes)
{
    return bytes <= PAGE_BYTES || heap_bytes + bytes <= HEAP_BYTES_MAX;
}

/* Not /tmp, which is often memory. */
static const char *folder(void)
{
    return getenv("TMPDIR") ?: "/var/tmp";
}

static bool fail_to_copy(void)
{
    return fail("cannot keep a copy in %s: %m; set TMPDIR", folder());
}

static bool append(FILE *file, const void *data, size_t bytes)
{
    return !bytes || fwrite(data, bytes, 1, file) == 1 || fail_to_copy();
}

static bool move_to_file(struct spool *spool)
{
    AUTO_FREE char *path = format_text("%s/fwdlab-XXXXXX", folder());
    int descriptor = mkostemp(path, O_CLOEXEC);
    if (descriptor < 0 || unlink(path) < 0 || !(spool->file = fdopen(descriptor, "w+")))
        return fail_to_copy();
    AUTO_FREE char *heap = spool->heap;
    spool->heap = NULL;
    return append(spool->file, heap, spool->bytes);
}

bool spool_write(struct spool *spool, const void *data, size_t bytes)
{
    if (!spool->file && !fits_heap(spool->bytes + bytes) && !move_to_file(spool))
        return false;
    spool->bytes += bytes;
    if (spool->file)
        return append(spool->file, data, bytes);
    if (spool->bytes >= spool->capacity) {
        spool->capacity = 2 * spool->bytes + 1;
        spool->heap = reallocate(spool->heap, spool->capacity, 1);
    }
    memcpy(spool->heap + spool->bytes - bytes, data, bytes);
    return true;
}

bool spool_keep(struct spool *spool, struct attachment *kept)
{
    if (spool->file)
        return (fflush(spool->file) == 0 || fail_to_copy()) &&
               descriptor_map(fileno(spool->file), kept);
    heap_bytes += spool->bytes;
    *kept = (struct attachment){reallocate(spool->heap, spool->bytes + 1, 1), spool->bytes};
    spool->heap = NULL;
    return true;
}

void spool_free(struct spool *spool)
{
    free(spool->heap);
    fclose_indirect(&spool->file);
}

bool spool_adopt(struct attachment *kept)
{
    AUTO(spool_free) struct spool spool = {.heap = kept->data, .bytes = kept->bytes};
    *kept = (struct attachment){0};
    return (fits_heap(spool.bytes) || move_to_file(&spool)) && spool_keep(&spool, kept);
}
