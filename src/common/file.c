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

/* `bytes` gets the length, NUL bytes included. */
static char *read_all(int descriptor, size_t *bytes)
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
    *bytes = length;
    return text;
}

char *descriptor_read_text(int descriptor)
{
    return read_all(descriptor, &(size_t){0});
}

static char *read_path(const char *path, size_t *bytes)
{
    AUTO_CLOSE int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    char *text = descriptor < 0 ? NULL : read_all(descriptor, bytes);
    if (!text)
        failure_set("cannot read %s: %m", path);
    return text;
}

char *file_read_text(const char *path_format, ...)
{
    char path[PATH_MAX];
    va_list arguments;
    va_start(arguments, path_format);
    vsnprintf(path, sizeof path, path_format, arguments);
    va_end(arguments);
    return read_path(path, &(size_t){0});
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

static bool check_source(const char *path, const char *text, size_t bytes)
{
    if (strncmp(text, "\xff\xfe", 2) == 0 || strncmp(text, "\xfe\xff", 2) == 0)
        return fail("%s is in UTF-16; save it as UTF-8", path);
    size_t line = 1;
    for (const char *next = text; *next; next++)
        line += *next == '\n';
    return strlen(text) == bytes || fail("%s:%zu: a NUL byte, so it is not text", path, line);
}

char *file_read_source(const char *path)
{
    size_t bytes = 0;
    char *text = read_path(path, &bytes);
    if (!text || !check_source(path, text, bytes)) {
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

bool file_digest(const char *path, uint64_t *digest)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    *digest = 0;
    for (size_t bytes = 1; file && bytes;) {
        uint64_t words[1024] = {0};
        bytes = fread(words, 1, sizeof words, file);
        for (size_t i = 0; i * sizeof *words < bytes; i++)
            *digest = random_next(&(uint64_t){*digest + words[i]});
    }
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
