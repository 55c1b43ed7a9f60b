#include "image.h"

#include <fcntl.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

#include "common/memory.h"

/* From the kernel's Documentation/arch/x86/boot.rst. */
enum { MAGIC_AT = 0x202, VERSION_POINTER_AT = 0x20e, SETUP_AT = 0x200, RELEASE_BYTES_MAX = 64 };

static bool read_version(const char *path, char version[RELEASE_BYTES_MAX + 1])
{
    uint8_t header[VERSION_POINTER_AT + 2];
    AUTO_CLOSE int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return fail("cannot read %s: %m", path);
    if (read(file, header, sizeof header) != sizeof header ||
        memcmp(header + MAGIC_AT, "HdrS", 4) != 0)
        return fail("%s is not an x86 bzImage; a build leaves one in arch/x86/boot", path);
    off_t at = SETUP_AT + (header[VERSION_POINTER_AT] | header[VERSION_POINTER_AT + 1] << 8);
    return (at > SETUP_AT && pread(file, version, RELEASE_BYTES_MAX, at) > 0 && *version) ||
           fail("%s does not state its release", path);
}

char *image_release(const char *path)
{
    char version[RELEASE_BYTES_MAX + 1] = "";
    if (!read_version(path, version))
        return NULL;
    return format_text("%.*s", (int)strcspn(version, " /"), version);
}
