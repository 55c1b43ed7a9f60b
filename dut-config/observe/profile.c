/* Samples the kernel's call stacks with the CPU clock. The buffers hold a whole trial, so nothing
 * has to run beside it. */
#include <errno.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "common/memory.h"
#include "observe.h"
#include "symbols.h"

enum { BUFFER_BYTES = 16 << 20, FRAMES_MAX = 64, STACK_TEXT_BYTES = 8192 };

static struct perf_sampler {
    int event;
    struct perf_event_mmap_page *page;
} * samplers;
static size_t sampler_count;

static size_t mapped_bytes(void)
{
    return BUFFER_BYTES + (size_t)getpagesize();
}

static void release_samplers(void)
{
    while (sampler_count) {
        munmap(samplers[--sampler_count].page, mapped_bytes());
        close(samplers[sampler_count].event);
    }
    free(samplers);
    samplers = NULL;
}

/* Either `thread` or `cpu` is -1, for any. A CPU that is offline is passed over. */
static bool start_sampler(int thread, int cpu, int64_t period_ns)
{
    struct perf_event_attr attributes = {
        .size = sizeof attributes,
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .sample_type = PERF_SAMPLE_CALLCHAIN,
        .sample_max_stack = FRAMES_MAX,
        .exclude_idle = true,
        .exclude_user = true,
        .exclude_callchain_user = true,
    };
    int event =
        (int)syscall(SYS_perf_event_open, &attributes, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
    if (event < 0)
        return (cpu >= 0 && errno == ENODEV) ||
               fail_unsupported("the kernel has no perf sampling (CONFIG_PERF_EVENTS): %m");
    void *page = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED, event, 0);
    if (page == MAP_FAILED) {
        close(event);
        return fail("cannot map a buffer for samples: %m");
    }
    samplers = reallocate(samplers, sampler_count + 1, sizeof *samplers);
    samplers[sampler_count++] = (struct perf_sampler){event, page};
    return true;
}

/* Samples "threads", or every CPU if all of those are 0. */
json_t *op_profile(const struct message *request)
{
    json_t *threads;
    json_int_t period_ns;
    release_samplers();
    bool started =
        unpack(request->body, "{s:o, s:I}", "threads", &threads, "period_ns", &period_ns);
    for (size_t i = 0; started && i < json_array_size(threads); i++) {
        int thread = (int)json_integer_value(json_array_get(threads, i));
        started = !thread || start_sampler(thread, -1, period_ns);
    }
    long cpus = sampler_count ? 0 : sysconf(_SC_NPROCESSORS_CONF);
    for (int cpu = 0; started && cpu < cpus; cpu++)
        started = start_sampler(-1, cpu, period_ns);
    return result_of(started);
}

/* A count, then the addresses from the innermost out, with markers among them. */
static void add_stack(json_t *stacks, const uint64_t *chain, const struct symbols *symbols)
{
    char text[STACK_TEXT_BYTES];
    size_t length = 0;
    for (uint64_t i = chain[0]; i && length < sizeof text; i--)
        if (chain[i] < PERF_CONTEXT_MAX)
            length += (size_t)snprintf(text + length, sizeof text - length, "%s%s",
                                       length ? ";" : "", symbols_find(symbols, chain[i]));
    if (length)
        json_add_count(stacks, text, 1);
}

/* The buffer is never drained, so it does not wrap: once it is full, the kernel adds nothing. */
static void add_samples(json_t *stacks, const struct perf_event_mmap_page *page,
                        const struct symbols *symbols)
{
    const char *data = (const char *)page + getpagesize();
    uint64_t end = __atomic_load_n(&page->data_head, __ATOMIC_ACQUIRE);
    for (uint64_t at = 0; at < end;) {
        const struct perf_event_header *header = (const void *)(data + at);
        if (header->type == PERF_RECORD_SAMPLE)
            add_stack(stacks, (const void *)(header + 1), symbols);
        at += header->size;
    }
}

/* {"outer;inner;leaf": samples, ...} */
json_t *op_profile_end(const struct message *request)
{
    (void)request;
    for (size_t i = 0; i < sampler_count; i++)
        ioctl(samplers[i].event, PERF_EVENT_IOC_DISABLE, 0);
    AUTO(symbols_free) struct symbols symbols = {0};
    json_t *stacks = symbols_read(&symbols) ? json_object() : NULL;
    for (size_t i = 0; stacks && i < sampler_count; i++)
        add_samples(stacks, samplers[i].page, &symbols);
    release_samplers();
    return stacks;
}
