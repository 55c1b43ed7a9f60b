#include "source.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "common/fail.h"

int source_open(const char *path)
{
    struct stat status;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        failure_set("%m");
    } else if (fstat(descriptor, &status) == 0 && S_ISDIR(status.st_mode)) {
        failure_set("it is a folder, not a file");
        close(descriptor);
        return -1;
    }
    return descriptor;
}
