#include "capture.h"

#include <byteswap.h>
#include <fcntl.h>
#include <libgen.h>
#include <stdint.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "common/memory.h"

static bool holds_capture_or_nothing(const char *path)
{
    /* pcap with times in microseconds and in nanoseconds, and pcapng. */
    static const uint32_t magics[] = {0xa1b2c3d4, 0xa1b23c4d, 0x0a0d0d0a};
    AUTO_CLOSE int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    uint32_t magic = 0;
    ssize_t bytes = read(file, &magic, sizeof magic);
    for (size_t i = 0; i < COUNT_OF(magics); i++)
        if (magic == magics[i] || bswap_32(magic) == magics[i])
            return true;
    return bytes == 0;
}

/* A pipe, /dev/null or /dev/full. */
static bool keeps_nothing(const struct stat *status)
{
    return S_ISFIFO(status->st_mode) ||
           (S_ISCHR(status->st_mode) &&
            (status->st_rdev == makedev(1, 3) || status->st_rdev == makedev(1, 7)));
}

bool capture_check(const char *path)
{
    struct stat status;
    AUTO_FREE char *copy = format_text("%s", path);
    bool exists = stat(path, &status) == 0;
    if (exists && S_ISDIR(status.st_mode))
        return fail("cannot write %s: it is a folder", path);
    if (access(exists ? path : dirname(copy), W_OK) < 0)
        return fail("cannot write %s: %m", path);
    return !exists || keeps_nothing(&status) ||
           (S_ISREG(status.st_mode) && holds_capture_or_nothing(path)) ||
           fail("%s is not a capture, so it is not overwritten; remove it, or name another file",
                path);
}

int capture_create(const char *path)
{
    if (!capture_check(path))
        return -1;
    int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
    if (file < 0)
        failure_set("cannot write %s: %m", path);
    return file;
}
