#include "copy.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "common/file.h"
#include "common/memory.h"
#include "once.h"
#include "source.h"
#include "spool.h"

static bool copy(struct source *source, struct attachment *kept)
{
    AUTO(spool_free) struct spool spool = {0};
    char block[1 << 16];
    for (ssize_t got; (got = source->read(source, block, sizeof block));) {
        if (got < 0 || !spool_write(&spool, block, (size_t)got))
            return false;
        if (spool.bytes > FILE_BYTES_MAX)
            return fail("it %s more than %d MB, which is the limit",
                        source->compressed ? "unpacks to" : "has", FILE_BYTES_MAX >> 20);
    }
    return spool_keep(&spool, kept);
}

static void *copy_file(const void *path)
{
    AUTO_CLOSE int descriptor = source_open(path);
    AUTO(source_close) struct source *source = source_gunzip(descriptor);
    struct attachment kept;
    if (descriptor >= 0 && copy(source, &kept))
        return memcpy(allocate(1, sizeof kept), &kept, sizeof kept);
    failure_prepend("cannot read %s", (const char *)path);
    return NULL;
}

const struct attachment *input_bytes(const char *path)
{
    return once(copy_file, path, "bytes %s", path);
}

static bool check_source(const char *path, const char *text, size_t bytes)
{
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return fail("%s is in UTF-16; save it as UTF-8", path);
    size_t line = 1;
    for (const char *next = text; *next; next++)
        line += *next == '\n';
    return strlen(text) == bytes || fail("%s:%zu: a NUL byte, so it is not text", path, line);
}

char *input_text(const char *path)
{
    const struct attachment *content = input_bytes(path);
    if (!content)
        return NULL;
    size_t bytes = content->bytes;
    while (bytes && isspace(((const unsigned char *)content->data)[bytes - 1]))
        bytes--;
    char *text = memcpy(allocate(bytes + 1, 1), content->data, bytes);
    if (!check_source(path, text, bytes)) {
        free(text);
        return NULL;
    }
    char *out = text;
    for (const char *in = text + (strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0); *in; in++)
        if (*in != '\r' || in[1] != '\n')
            *out++ = (char)(*in == '\r' ? '\n' : *in);
    *out = '\0';
    return text;
}
