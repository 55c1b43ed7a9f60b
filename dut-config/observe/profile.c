/* Samples the kernel's call stacks with the CPU clock. The buffers hold a whole trial, so nothing
 * has to run beside it. */
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "common/memory.h"
#include "observe.h"
#include "perf_events.h"
#include "symbols.h"

enum { BUFFER_BYTES = 16 << 20, FRAMES_MAX = 64, STACK_TEXT_BYTES = 8192 };

static struct perf_events samplers;
static struct perf_event_mmap_page **pages; /* one for each, as far as they were mapped */
static size_t page_count;

static size_t mapped_bytes(void)
{
    return BUFFER_BYTES + (size_t)getpagesize();
}

static void release_samplers(void)
{
    while (page_count)
        munmap(pages[--page_count], mapped_bytes());
    perf_events_close(&samplers);
}

/* Linux has sample_max_stack from 4.8 on, and exclude_callchain_user from 3.7. */
static bool open_samplers(const json_t *threads, int64_t period_ns)
{
    struct perf_event_attr plain = {
        .type = PERF_TYPE_SOFTWARE,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = (uint64_t)period_ns,
        .sample_type = PERF_SAMPLE_CALLCHAIN,
        .exclude_idle = true,
        .exclude_user = true,
    };
    struct perf_event_attr lean = plain;
    lean.sample_max_stack = FRAMES_MAX;
    lean.exclude_callchain_user = true;
    return perf_events_open(&samplers, lean, threads) ||
           perf_events_open(&samplers, plain, threads) ||
           fail_unsupported("the kernel has no perf sampling (CONFIG_PERF_EVENTS): %m");
}

/* Samples "threads", or every CPU if all of those are 0. */
json_t *op_profile(const struct message *request)
{
    json_t *threads;
    json_int_t period_ns;
    release_samplers();
    if (!unpack(request->body, "{s:o, s:I}", "threads", &threads, "period_ns", &period_ns) ||
        !open_samplers(threads, period_ns))
        return NULL;
    pages = reallocate(pages, samplers.count, sizeof(void *));
    for (; page_count < samplers.count; page_count++) {
        pages[page_count] = mmap(NULL, mapped_bytes(), PROT_READ | PROT_WRITE, MAP_SHARED,
                                 samplers.descriptors[page_count], 0);
        if (pages[page_count] == MAP_FAILED)
            return result_of(fail("cannot map a buffer for samples: %m"));
    }
    return json_object();
}

/* A count, then the addresses from the innermost out, with markers among them. */
static void add_stack(json_t *stacks, const uint64_t *chain, const struct symbols *symbols)
{
    char text[STACK_TEXT_BYTES];
    size_t length = 0;
    for (uint64_t i = chain[0]; i && length < sizeof text; i--)
        if (chain[i] < PERF_CONTEXT_MAX && (int64_t)chain[i] < 0) /* the kernel's half */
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
    for (size_t i = 0; i < samplers.count; i++)
        ioctl(samplers.descriptors[i], PERF_EVENT_IOC_DISABLE, 0);
    AUTO(symbols_free) struct symbols symbols = {0};
    json_t *stacks = symbols_read(&symbols) ? json_object() : NULL;
    for (size_t i = 0; stacks && i < page_count; i++)
        add_samples(stacks, pages[i], &symbols);
    release_samplers();
    return stacks;
}
