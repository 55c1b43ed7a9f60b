#include "file.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "memory.h"
#include "random.h"

char *descriptor_read_text(int descriptor)
{
    char *text = NULL;
    size_t length = 0, capacity = 0;
    ssize_t count;
    do {
        if (length == capacity) {
            capacity = 2 * capacity + 4096;
            text = reallocate(text, capacity + 1, 1);
        }
        count = TEMP_FAILURE_RETRY(read(descriptor, text + length, capacity - length));
        length += count > 0 ? (size_t)count : 0;
    } while (count > 0 && length <= FILE_BYTES_MAX);
    if (count) {
        errno = count > 0 ? EFBIG : errno;
        failure_set("%m");
        free(text);
        return NULL;
    }
    while (length && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return text;
}

char *file_read_text(const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *text = descriptor < 0 ? NULL : descriptor_read_text(descriptor);
    if (!text)
        failure_set("cannot read %s: %m", path);
    return text;
}

bool file_write_text(const char *text, const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    AUTO_CLOSE int descriptor = open(path, O_WRONLY | O_CLOEXEC);
    if (descriptor < 0 || write(descriptor, text, strlen(text)) < 0)
        return fail("cannot write '%s' to %s: %m", text, path);
    return true;
}

static uint64_t add_word(uint64_t digest, const char *data, size_t bytes)
{
    uint64_t word = 0;
    memcpy(&word, data, bytes);
    return random_next(&(uint64_t){digest + word});
}

uint64_t bytes_digest(uint64_t digest, const void *data, size_t bytes)
{
    const char *next = data;
    for (; bytes >= sizeof digest; bytes -= sizeof digest, next += sizeof digest)
        digest = add_word(digest, next, sizeof digest);
    return bytes ? add_word(digest, next, bytes) : digest;
}

uint64_t bytes_digest_wide(uint64_t digest, const void *data, size_t bytes)
{
    uint64_t lanes[4] = {digest};
    const char *next = data;
    for (; bytes >= sizeof lanes; bytes -= sizeof lanes)
        for (size_t i = 0; i < COUNT_OF(lanes); i++, next += sizeof digest)
            lanes[i] = add_word(lanes[i], next, sizeof digest);
    return bytes_digest(bytes_digest(0, lanes, sizeof lanes), next, bytes);
}

bool file_digest(const char *path, uint64_t *digest)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    char block[1 << 13];
    *digest = 0;
    for (size_t bytes; file && (bytes = fread(block, 1, sizeof block, file));)
        *digest = bytes_digest(*digest, block, bytes);
    return (file && !ferror(file)) || fail("cannot read %s: %m", path);
}

bool folder_make(const char *path)
{
    AUTO_FREE char *start = format_text("%s/", path);
    for (char *slash = start; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        if (mkdir(start, 0777) < 0 && errno != EEXIST)
            return fail("cannot make the folder %s: %m", start);
        *slash = '/';
    }
    return true;
}

/* memfd_create() came with Linux 3.17. An agent is root, and so may write to /run. */
int file_in_memory(const char *name)
{
    int file = memfd_create(name, MFD_CLOEXEC);
    if (file >= 0 || errno != ENOSYS)
        return file;
    char path[] = "/run/fwdlab.XXXXXX";
    file = mkostemp(path, O_CLOEXEC);
    if (file >= 0)
        unlink(path);
    return file;
}

bool descriptor_map(int descriptor, struct attachment *content)
{
    struct stat status;
    if (fstat(descriptor, &status) < 0)
        return fail("%m");
    size_t bytes = (size_t)status.st_size;
    void *data = bytes ? mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, descriptor, 0) : NULL;
    if (data == MAP_FAILED)
        return fail("%m");
    *content = (struct attachment){data, bytes};
    return true;
}

bool file_map(const char *path, struct attachment *content)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    return (descriptor >= 0 ? descriptor_map(descriptor, content) : fail("%m")) ||
           fail_context("cannot read %s", path);
}

void file_unmap(const struct attachment *content)
{
    if (content->bytes)
        munmap(content->data, content->bytes);
}
