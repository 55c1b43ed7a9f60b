#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "common/fail.h"
#include "common/stop.h"

static int first_error; /* stdio keeps only that there was one */

static ssize_t write_all(void *unused, const char *data, size_t bytes)
{
    (void)unused;
    for (size_t done = 0; done < bytes && !first_error;) {
        ssize_t written = write(STDOUT_FILENO, data + done, bytes - done);
        if (written < 0 && (errno != EINTR || stop_requested()))
            first_error = errno;
        done += written > 0 ? (size_t)written : 0;
    }
    if (first_error == EPIPE && !stop_requested())
        stop_request(SIGPIPE);
    return (ssize_t)bytes;
}

void output_open(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", O_RDWR); /* gets the lowest that is free */
    stdout = fopencookie(NULL, "w", (cookie_io_functions_t){.write = write_all});
    if (isatty(STDOUT_FILENO))
        setlinebuf(stdout);
}

bool output_close(void)
{
    fflush(stdout);
    return !first_error || first_error == EPIPE ||
           fail("cannot write to standard output: %s", strerror(first_error));
}
