#include "perf_events.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/memory.h"

void perf_events_close(struct perf_events *events)
{
    int error = errno;
    while (events->count)
        close(events->descriptors[--events->count]);
    free(events->descriptors);
    events->descriptors = NULL;
    errno = error;
}

/* Either `thread` or `cpu` is -1, for any. A CPU that is offline is passed over. */
static bool open_one(struct perf_events *events, struct perf_event_attr *attributes, int thread,
                     int cpu)
{
    int event = (int)syscall(SYS_perf_event_open, attributes, thread, cpu, -1, 0);
    if (event < 0)
        return cpu >= 0 && errno == ENODEV;
    fcntl(event, F_SETFD, FD_CLOEXEC); /* PERF_FLAG_FD_CLOEXEC came with Linux 3.14 */
    events->descriptors = reallocate(events->descriptors, events->count + 1, sizeof event);
    events->descriptors[events->count++] = event;
    return true;
}

bool perf_events_open(struct perf_events *events, struct perf_event_attr attributes,
                      const json_t *threads)
{
    attributes.size = sizeof attributes;
    bool opened = true;
    for (size_t i = 0; opened && i < json_array_size(threads); i++) {
        int thread = (int)json_integer_value(json_array_get(threads, i));
        opened = !thread || open_one(events, &attributes, thread, -1);
    }
    long cpus = events->count ? 0 : sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = 0; opened && cpu < cpus; cpu++)
        opened = open_one(events, &attributes, -1, cpu);
    if (!opened)
        perf_events_close(events);
    return events->count;
}
