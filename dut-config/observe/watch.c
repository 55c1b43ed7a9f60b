/* Samples the DUT's health from an ordinary thread on the forwarding core. How late that thread
 * wakes is itself a finding; however late, it keeps its samples until they are asked for. */
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "common/cpu.h"
#include "common/file.h"
#include "common/kernel_log.h"
#include "common/memory.h"
#include "common/stop.h"
#include "cpu_clock.h"
#include "observe.h"
#include "tables.h"

enum { WAKES_IN_A_SAMPLE = 5 };

static struct watch {
    json_t *samples; /* NULL while it does not run */
    json_t *threads;
    int family, cpu;
    int64_t period_ns;
    char *earlier_log;
    pthread_t thread;
    sem_t ending;
} watch;

/* MemAvailable came with Linux 3.14. */
static void add_memory(json_t *sample)
{
    AUTO_FREE char *text = file_read_text("/proc/meminfo");
    const char *spare = text ? strstr(text, "MemAvailable:") ?: strstr(text, "MemFree:") : NULL;
    if (spare)
        json_add_count(sample, "memory_bytes",
                       1024 * (atoll(text + strlen("MemTotal:")) - atoll(strchr(spare, ':') + 1)));
}

static void take_sample(int64_t start_ns, int64_t delay_ns)
{
    json_t *sample = json_pack("{s:I, s:I}", "t_ns", (json_int_t)(now_ns() - start_ns), "delay_ns",
                               (json_int_t)delay_ns);
    json_object_set_new(sample, "cores", cpu_clock_cores(watch.threads));
    tables_read(sample, watch.family);
    add_memory(sample);
    json_array_append_new(watch.samples, sample);
}

static void *keep_sampling(void *unused)
{
    cpu_pin(0, watch.cpu);
    const int64_t start_ns = now_ns(), step_ns = watch.period_ns / WAKES_IN_A_SAMPLE;
    int64_t worst_ns = 0, sampled = 0;
    take_sample(start_ns, 0);
    for (bool ending = false; !ending && !stop_requested();) {
        int64_t due_ns = start_ns + roundup(now_ns() - start_ns + 1, step_ns);
        ending = semaphore_wait(&watch.ending, due_ns - now_ns());
        worst_ns = MAX(worst_ns, now_ns() - due_ns);
        int64_t periods = (now_ns() - start_ns) / watch.period_ns;
        if (periods > sampled || ending) {
            take_sample(start_ns, worst_ns);
            sampled = periods;
            worst_ns = 0;
        }
    }
    return unused;
}

json_t *op_watch(const struct message *request)
{
    json_int_t period_ns;
    if (watch.samples)
        return result_of(fail("the DUT is being watched already"));
    if (!unpack(request->body, "{s:i, s:i, s:O, s:I}", "family", &watch.family, "cpu", &watch.cpu,
                "threads", &watch.threads, "period_ns", &period_ns))
        return NULL;
    watch.period_ns = MAX(period_ns, MILLISECOND_NS);
    tables_flush_route_cache(); /* of what earlier floods left; it would stay for minutes */
    watch.earlier_log = kernel_log_read();
    watch.samples = json_array();
    sem_init(&watch.ending, 0, 0);
    thread_start(&watch.thread, keep_sampling, NULL);
    return json_object();
}

json_t *op_watch_end(const struct message *request)
{
    (void)request;
    if (!watch.samples)
        return result_of(fail("the DUT is not being watched"));
    sem_post(&watch.ending);
    pthread_join(watch.thread, NULL);
    AUTO_FREE char *earlier_log = watch.earlier_log, *log = kernel_log_read();
    json_t *result = json_pack("{s:o, s:o}", "samples", watch.samples, "kernel_messages",
                               kernel_log_complaints(earlier_log, log));
    json_decref(watch.threads);
    watch.samples = NULL;
    return result;
}
